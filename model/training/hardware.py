"""The device, its number formats, and the other processes under `torchrun`."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import torch
from torch import Tensor, distributed, nn
from torch.utils._pytree import tree_map_only

from pipeline.errors import TriplepointError

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def choose_device(name: str) -> torch.device:
    """`auto` is CUDA if there is any. Under `torchrun`, `cuda` is this process's own GPU."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name == "cuda":
        name = f"cuda:{os.environ.get('LOCAL_RANK', 0)}"
    known = ["cpu"]
    if name != "cpu":
        known += [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    if name not in known:
        raise TriplepointError(f"There is no device {name!r} here. Choose {' or '.join(known)}.")
    return torch.device(name)


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 itself. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    return torch.cpu._is_avx512_bf16_supported()


def keep_rnns_in_float32(network: nn.Module, device: torch.device) -> None:
    """Take the network's RNNs out of autocast, except on a CPU that has bfloat16.

    Autocast runs cuDNN's in float16 even when bfloat16 is asked for, and the gradients of a summed
    loss overflow there. They still use TensorFloat-32.
    """
    if device.type != "cpu" or not has_bfloat16(device):
        for module in network.modules():
            if isinstance(module, nn.RNNBase):
                module.forward = partial(_in_float32, module, device.type)


def _in_float32(rnn: nn.RNNBase, device_type: str, *arguments: object) -> object:
    def widened(tensor: Tensor) -> Tensor:
        return tensor.float() if tensor.is_floating_point() else tensor

    with torch.autocast(device_type, enabled=False):
        return type(rnn).forward(rnn, *tree_map_only(Tensor, widened, arguments))


def keep_freed_memory() -> None:
    """Tell glibc to keep large freed blocks, which the system would clear again at every step."""
    if platform.system() == "Linux" and platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_TRIM_THRESHOLD, 1 << 30)


def processes() -> tuple[int, int]:
    """This process's rank, and how many train together. Outside `training_on`, it is alone."""
    together = distributed.is_available() and distributed.is_initialized()
    return (distributed.get_rank(), distributed.get_world_size()) if together else (0, 1)


def in_any_process(*flags: bool) -> list[bool]:
    """Whether each flag is set in any process. All must call this. It waits for no GPU."""
    if processes()[1] == 1:
        return list(flags)
    counts = torch.tensor(flags, dtype=torch.int32)
    distributed.all_reduce(counts)
    return [count > 0 for count in counts.tolist()]


def wait_for_all() -> None:
    """Until every process has called this."""
    in_any_process(True)


@contextmanager
def training_on(device: torch.device) -> Iterator[tuple[int, int]]:
    """Prepare the process for training. Gives its rank and the number of processes."""
    world = int(os.environ.get("WORLD_SIZE", 1))
    if device.type == "cuda":
        torch.cuda.set_device(device)
    if world > 1:
        distributed.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo")
    keep_freed_memory()
    # The gradients of very unlikely tokens are denormal, which slows a CPU's products many times.
    torch.set_flush_denormal(True)
    try:
        yield processes()
    finally:
        torch.set_flush_denormal(False)
        if world > 1:
            distributed.destroy_process_group()
