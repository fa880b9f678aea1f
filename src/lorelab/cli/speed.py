"""How fast the machine is taken to be: by default, with `--tflops` and with `--measure`."""

import os
import time
from pathlib import Path

from lorelab.errors import LorelabError
from lorelab.pipeline.workload import Speed, Workload

GPU_TFLOPS = 50
# Beside its matrix products, a model spends about as long on all else as they would take in fp32
# at this width. That fits widths 128 and 768 on one core.
EVEN_WIDTH, BF16_GAIN, THREAD_GAIN = 110, 2.4, 0.7


def chosen_speed(tflops: float | None, measure: bool) -> Speed:
    if measure and tflops:
        raise LorelabError("Give --measure or --tflops, not both.")
    if measure:
        from lorelab.training.measure import measured_speed

        return measured_speed()
    return stated_speed(tflops or GPU_TFLOPS)


def speed_of(profile: Path | None) -> Speed:
    """Guess the speed of this machine, or of one job of a cluster's profile."""
    if not profile:
        return assumed_speed(False, os.cpu_count() or 1)
    from lorelab.experiment.config import read_yaml

    has_gpus = read_yaml(profile / "config.yaml").get("lorelab-gpus") != "0"
    return assumed_speed(has_gpus, os.cpu_count() or 1)


def stated_speed(tflops: float) -> Speed:
    basis = f"at an assumed {tflops:g} TFLOP/s (see --tflops and --measure)"
    return Speed(lambda _: tflops * 1e12, basis)


def assumed_speed(on_cluster: bool, cores: int) -> Speed:
    """Guess without loading torch. On a CPU, two trainings share the cores."""
    has_gpu = any(Path("/proc/driver/nvidia/gpus").glob("*"))
    if on_cluster or (has_gpu and os.environ.get("LORELAB_DEVICE") != "cpu"):
        return stated_speed(GPU_TFLOPS)
    info, threads = Path("/proc/cpuinfo"), max(1, cores // 2)
    plain = matrix_rate() * threads**THREAD_GAIN
    fastest = plain * (BF16_GAIN if info.exists() and "avx512_bf16" in info.read_text() else 1)

    def rate(work: Workload) -> float:
        return 1 / (1 / fastest + EVEN_WIDTH / work.shape.width / plain)

    basis = f"on this machine's {cores} core{'s' * (cores > 1)} (see --measure and --profile)"
    return Speed(rate, basis, threads, at_once=min(cores, 2))


def matrix_rate() -> float:
    """Time one thread's matrix products in fp32, in FLOPs a second."""
    import numpy as np
    from threadpoolctl import threadpool_limits

    matrix, times = np.ones((512, 512), np.float32), []
    with threadpool_limits(1):
        for _ in range(20):
            started = time.perf_counter()
            matrix @ matrix
            times.append(time.perf_counter() - started)
    return 2 * 512**3 / min(times)
