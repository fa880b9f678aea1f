"""fairseq's trainer and beam search, answering `translation/fairseq_engine.py` over two pipes.

A request is the name of a method of `Worker` and its arguments. Requests and answers are written
by `torch.save`, each after eight bytes that give its length.
"""

import io
import math
import os
import signal
import sys
from typing import Any

# A request to stop is for the loop, which needs this process in order to save.
for number in (signal.SIGINT, signal.SIGTERM):
    signal.signal(number, signal.SIG_IGN)
# What fairseq prints must not get among the answers.
ANSWERS = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)

import fairseq
import lorelab_plugin  # noqa: F401
import torch
from fairseq import options, utils
from fairseq.data import Dictionary, data_utils
from fairseq.dataclass.configs import GenerationConfig
from fairseq.dataclass.utils import convert_namespace_to_omegaconf
from fairseq.logging import metrics
from fairseq.tasks.translation import TranslationTask
from fairseq.trainer import Trainer
from torch import Tensor

ALWAYS = ["unused", "--optimizer=adam", "--lr=1", "--criterion=label_smoothed_cross_entropy"]
ALWAYS += ["--distributed-world-size=1"]
SENTENCES_AT_ONCE = 64
Tensors = dict[str, Tensor]


class Worker:
    def set_up(self, flags: list[str], weights: Tensors, frozen: list[str]) -> dict[str, Any]:
        if "--cpu" not in flags and not torch.cuda.is_available():
            sys.exit(
                "fairseq's torch finds no GPU. envs/fairseq.yaml says how to get a CUDA build."
            )
        args = options.parse_args_and_arch(options.get_training_parser(), [*ALWAYS, *flags])
        config = convert_namespace_to_omegaconf(args)
        self.pieces = Dictionary()
        while len(self.pieces) < len(weights["encoder.embed_tokens.weight"]):
            self.pieces.add_symbol(str(len(self.pieces)))
        self.task = TranslationTask(config.task, self.pieces, self.pieces)
        self.model = self.task.build_model(config.model)
        self.model.load_state_dict(weights)
        for name in frozen:
            self.model.get_parameter(name).requires_grad_(False)
        criterion = self.task.build_criterion(config.criterion)
        self.trainer = Trainer(config, self.task, self.model, criterion)
        # Weight decay spares biases and layer norms.
        self.adam = self.trainer.optimizer.optimizer
        [group] = self.adam.param_groups
        self.adam.param_groups = [
            group | {"params": [p for p in group["params"] if (p.ndim > 1) == decays]}
            for decays in (True, False)
        ]
        return {
            "device": "cpu" if args.cpu else torch.cuda.get_device_name(),
            "precision": "fp32",
            "threads": torch.get_num_threads(),
            "fairseq": fairseq.__version__,
        }

    def train_step(
        self, batches: list[Tensors], update: int, rate: float, epsilon: float, decay: float
    ) -> float:
        # fairseq seeds its dropout with this number, so resuming is exact.
        self.trainer.set_num_updates(update - 1)
        for group, own_decay in zip(self.adam.param_groups, (decay, 0), strict=True):
            group.update(lr=rate, eps=epsilon, weight_decay=own_decay)
        losses = []
        hook = self.trainer.criterion.register_forward_hook(lambda *call: losses.append(call[2][0]))
        samples = list(map(self.sample, batches))
        try:
            with metrics.aggregate(new_root=True):
                done = self.trainer.train_step(samples, raise_oom=True)
        except FloatingPointError:
            return math.nan
        finally:
            hook.remove()
        assert done is not None
        return sum(losses).item() / sum(sample["ntokens"] for sample in samples)

    def sample(self, batch: Tensors) -> dict[str, Any]:
        source, previous = batch.pop("source"), batch.pop("decoder_input")
        target = torch.full_like(previous, self.pieces.pad())
        target.view(-1)[batch.pop("predicted")] = (labels := batch.pop("labels"))
        lengths = (source != self.pieces.pad()).sum(1)
        inputs = {"src_tokens": source, "src_lengths": lengths, "prev_output_tokens": previous}
        return {"net_input": inputs | batch, "target": target, "ntokens": len(labels)}

    def placed(self, value: Any) -> Any:
        return utils.move_to_cuda(value) if self.trainer.cuda else value

    def summed_loss(self, batch: Tensors) -> float:
        sample = self.placed(self.sample(batch))
        _, _, log = self.task.valid_step(sample, self.model, self.trainer.criterion)
        return log["nll_loss"].item()

    def search(self, sources: list[list[int]], beam: int, longest: int) -> list[list[int]]:
        settings = GenerationConfig(beam=beam, max_len_b=longest, unkpen=math.inf)
        generator = self.task.build_generator([self.model.eval()], settings)
        order = sorted(range(len(sources)), key=lambda i: len(sources[i]))
        found = {}
        for start in range(0, len(order), SENTENCES_AT_ONCE):
            chosen = order[start : start + SENTENCES_AT_ONCE]
            rows = [torch.tensor([*sources[i], self.pieces.eos()]) for i in chosen]
            inputs = {
                "src_tokens": data_utils.collate_tokens(rows, self.pieces.pad()),
                "src_lengths": torch.tensor(list(map(len, rows))),
            }
            results = generator.generate([self.model], self.placed({"net_input": inputs}))
            for i, (best, *_) in zip(chosen, results, strict=True):
                found[i] = best["tokens"][:-1].tolist()
        return [found[i] for i in range(len(sources))]

    def weights(self) -> Tensors:
        return dict(self.model.state_dict())

    def optimiser_state(self) -> dict[str, Any]:
        return self.adam.state_dict()

    def restore(self, weights: Tensors, optimiser: dict[str, Any]) -> None:
        self.model.load_state_dict(weights)
        self.adam.load_state_dict(optimiser)


def main() -> None:
    worker, requests = Worker(), sys.stdin.buffer
    while size := int.from_bytes(requests.read(8), "little"):
        name, *arguments = torch.load(io.BytesIO(requests.read(size)), weights_only=True)
        torch.save(getattr(worker, name)(*arguments), packed := io.BytesIO())
        ANSWERS.write(packed.tell().to_bytes(8, "little") + packed.getvalue())
        ANSWERS.flush()


if __name__ == "__main__":
    main()
