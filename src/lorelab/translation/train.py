"""Pre-training on a corpus, and training on the pairs."""

import torch

from lorelab.experiment.records import Facts, facts_of
from lorelab.experiment.translation_steps import SIDES, Pretrain, Train
from lorelab.tokens.store import TokenArray
from lorelab.tokens.subwords import MODEL_FILE
from lorelab.training.batches import Batch
from lorelab.training.loop import Course, train
from lorelab.training.resume import identity_of
from lorelab.training.weights import load_weights, save_weights
from lorelab.translation.batches import CorpusUpdates, Pairs, PairUpdates
from lorelab.translation.model import Transformer


def pretrain(step: Pretrain) -> Facts:
    model, training = fresh_model(step), step.training
    corpus = TokenArray.open(step.corpus.folder)
    size = model.embedding.num_embeddings
    updates = CorpusUpdates(corpus, step.objective, size, training, step.seed)
    return train_and_save(step, model, Course(updates, training.updates, training, step.seed))


def train_on_pairs(step: Train) -> Facts:
    model, training = fresh_model(step), step.training
    if step.start:
        model.load_state_dict(load_weights(step.start.weights, step.vocabulary.folder))
    train_pairs, valid_pairs = (
        Pairs(*(TokenArray.open(step.vocabulary.array(split, side)) for side in SIDES))
        for split in ("train", "valid")
    )
    updates = PairUpdates(train_pairs, training, step.seed)
    valid_batches = valid_pairs.all_batches(training.batch_tokens)
    course = Course(
        updates,
        training.updates,
        training,
        step.seed,
        validate=lambda: {"loss": mean_loss(model, valid_batches)},
        validate_every=training.validate_every or updates.order.updates_per_epoch,
        keep_best="loss",
        patience=training.patience,
    )
    return train_and_save(step, model, course)


def fresh_model(step: Pretrain | Train) -> Transformer:
    torch.manual_seed(step.seed)
    return Transformer(step.shape, facts_of(step.vocabulary)["size"], step.training)


def train_and_save(step: Pretrain | Train, model: Transformer, course: Course) -> Facts:
    vocabulary = step.vocabulary.folder
    facts = train(model, course, step.folder, identity_of(step, vocabulary / MODEL_FILE))
    save_weights(model.state_dict(), step.weights, vocabulary)
    return facts | {"parameters": sum(p.numel() for p in model.parameters())}


def mean_loss(model: Transformer, batches: list[Batch]) -> float:
    device = model.embedding.weight.device
    total = sum(model(**batch.on(device)).item() for batch in batches)
    return total / sum(batch.counts[0] for batch in batches)
