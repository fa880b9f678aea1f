"""Choosing the device and the precision."""

import ctypes
import os
import platform
from contextlib import AbstractContextManager

import torch

from lorelab.errors import LorelabError

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3


def choose_device() -> torch.device:
    asked = os.environ.get("LORELAB_DEVICE", "")
    if asked not in ("", "cpu", "cuda"):
        raise LorelabError(f"LORELAB_DEVICE is {asked!r}. Set it to cpu or cuda, or unset it.")
    if asked == "cuda" and not torch.cuda.is_available():
        raise LorelabError(
            "LORELAB_DEVICE is cuda, but PyTorch finds no GPU. "
            "Install a CUDA build of torch on a machine with a GPU, or set it to cpu."
        )
    return torch.device(asked or ("cuda" if torch.cuda.is_available() else "cpu"))


def has_bf16(device: torch.device) -> bool:
    """Whether bf16 is native. Emulated, it is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    supported = getattr(torch.cpu, "_is_avx512_bf16_supported", None)
    return bool(supported and supported())


def tokens_at_once(device: torch.device) -> int:
    """The size of the parts in which a large update is computed. A 124M BERT fits with these."""
    return 16_384 if device.type == "cuda" else 4096


def autocast(device: torch.device, precision: str) -> AbstractContextManager:
    enabled = precision == "auto" and has_bf16(device)
    return torch.autocast(device.type, dtype=torch.bfloat16, enabled=enabled)


def describe(device: torch.device, precision: str) -> dict[str, str | int]:
    """The hardware facts that a run's record keeps."""
    return {
        "device": torch.cuda.get_device_name(device) if device.type == "cuda" else "cpu",
        "precision": "bf16" if precision == "auto" and has_bf16(device) else "fp32",
        "threads": torch.get_num_threads(),
    }


def keep_freed_memory() -> None:
    """By default glibc hands each large tensor back to the system, and page faults then take
    a fifth of a CPU step."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_THRESHOLD, 2**30)
        libc.mallopt(M_TRIM_THRESHOLD, 2**31 - 1)
