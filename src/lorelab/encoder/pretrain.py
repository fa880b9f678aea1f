"""Pre-training a BERT."""

from lorelab.encoder.batches import BertUpdates
from lorelab.encoder.bert import Pretraining, bert_config, fresh_bert, stored_weights
from lorelab.encoder.held_out import HeldOut
from lorelab.encoder.instances import Documents
from lorelab.experiment.encoder_steps import PretrainBert
from lorelab.experiment.optimisation import first_verdict
from lorelab.experiment.records import Facts
from lorelab.files import link_or_copy
from lorelab.tokens.subwords import MASK, MODEL_FILE, load_subwords, pieces
from lorelab.training.batches import Batch
from lorelab.training.device import choose_device, tokens_at_once
from lorelab.training.loop import Course, train
from lorelab.training.plateau import PlateauCheck, Predictions
from lorelab.training.resume import identity_of, state_folder
from lorelab.training.weights import save_weights

PLATEAU_REMEDY = (
    "Set `pretraining.short_first` and `pretraining.positions: sinusoids` as config/laptop.yaml "
    "does, use two layers or more, or train for more updates."
)


def pretrain(step: PretrainBert) -> Facts:
    training, vocabulary = step.training, step.vocabulary.folder
    names, at_once = pieces(load_subwords(vocabulary)), tokens_at_once(choose_device())
    config = bert_config(step.shape, len(names), training.length)
    bert = fresh_bert(config, training.positions, training.seed)
    model = Pretraining(bert, training.dropout)
    held_out = HeldOut(Documents.open(vocabulary / "held_out"), names, training, at_once)

    # Kept weights wait beside the resume state, where a run with other settings cannot mix in.
    identity = identity_of(step, vocabulary / MODEL_FILE)
    waiting = {
        update: state_folder(step.folder, identity) / step.weights(update).name
        for update in training.kept_updates()
    }

    def keep(update: int) -> None:
        if update in waiting:
            save_weights(stored_weights(bert), waiting[update], vocabulary)

    real = BertUpdates(Documents.open(vocabulary / "train"), names, training, at_once)
    first = real
    if step.artificial:
        first = BertUpdates(Documents.open(step.artificial.folder), names, training, at_once)

    def batches(update: int) -> list[Batch]:
        return (first if update <= step.artificial_updates else real)(update)

    plateau = PlateauCheck(
        lambda update: (predictions(model, batch) for batch in batches(update)),
        real.documents.tokens.counts(len(names)),
        step.artificial_updates
        + first_verdict(training, training.updates - step.artificial_updates),
        PLATEAU_REMEDY,
    )
    course = Course(
        batches,
        training.updates,
        training,
        training.seed,
        validate=lambda: held_out.scores(model, whole_words=True),
        validate_every=training.validate_every,
        after_update=keep,
        plateau=plateau,
    )
    facts = train(model, course, step.folder, identity)
    for update, path in waiting.items():
        link_or_copy(path, step.weights(update))
    return facts | {"vocabulary_size": len(names)}


def predictions(model: Pretraining, batch: Batch) -> Predictions:
    """Predict a batch for the plateau check. Only masked pieces count towards its loss, since
    even a model that is stuck repeats the tenth that is left as it was."""
    shown = batch.inputs["input_ids"].ravel()[batch.inputs["predicted"]]
    labels = batch.inputs["labels"]
    return Predictions(model.logits(batch), labels, shown == MASK, shown == labels)
