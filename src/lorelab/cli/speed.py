"""How fast the machine is taken to be: `--tflops` and `--measure`."""

from lorelab.errors import LorelabError
from lorelab.pipeline.workload import Speed

GPU_TFLOPS = 50


def chosen_speed(tflops: float | None, measure: bool) -> Speed:
    if measure and tflops:
        raise LorelabError("Give --measure or --tflops, not both.")
    if measure:
        from lorelab.training.measure import measured_speed

        return measured_speed()
    stated = tflops or GPU_TFLOPS
    basis = f"at an assumed {stated:g} TFLOP/s (see --tflops and --measure)"
    return Speed(lambda _: stated * 1e12, basis)
