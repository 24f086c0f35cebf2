"""What no protocol says of a library's arrays: how to make one, and what a call must not bypass.

Whoever has such an array has imported its library.
"""

from __future__ import annotations

import importlib
import sys
from typing import TYPE_CHECKING, Any

import numpy

from . import protocols
from .arrays import Interfaced, Kind, Packed, is_plain_ndarray, kind_by_protocol

if TYPE_CHECKING:
    from .buffers import Buffer


class CuPy(Packed):
    def __init__(self, cupy: Any) -> None:
        self.ndarray, self.current_device = cupy.ndarray, cupy.cuda.runtime.getDevice
        current_stream = cupy.cuda.get_current_stream
        self.stream = lambda: current_stream().ptr

    def export(self, buffer: Buffer, array: Any, written: bool) -> Any:
        """Given a stream to order its work before, CuPy would make an event for each array."""
        try:
            return array.__dlpack__(stream=protocols.NO_STREAM, max_version=(1, 0))
        except protocols.REFUSALS:
            return super().export(buffer, array, written)

    def empty(self, shape: tuple[int, ...], dtype: Any, beside: Any) -> Any:
        if beside.data.device_id == self.current_device():
            return self.ndarray(shape, dtype)
        with beside.device:
            return self.ndarray(shape, dtype)


class Numba(Interfaced):
    def empty(self, shape: tuple[int, ...], dtype: Any, beside: Any) -> Any:
        return importlib.import_module("numba.cuda").device_array(shape, dtype)


class Jax(Packed):
    def export(self, buffer: Buffer, array: Any, written: bool) -> Any:
        if written:
            raise buffer.refusal("is written, but a JAX array is immutable: pass another kind")
        return super().export(buffer, array, written)

    def empty(self, shape: tuple[int, ...], dtype: Any, beside: Any) -> Any:
        return beside.__array_namespace__().zeros(shape, dtype, device=beside.device)


class PyTorch(Kind):
    def __init__(self, torch: Any) -> None:
        self.torch, self.forward_ad = torch, torch.autograd.forward_ad
        self.is_tracing = torch._C._is_tracing
        self.exchange = protocols.exchange_table(torch.Tensor)
        try:
            self.increment_versions = torch._C._increment_version
            self.increment_versions(())
        except (AttributeError, TypeError, RuntimeError):  # older ones take a single tensor
            self.increment_versions = lambda one: torch.autograd.graph.increment_version(*one)

    def export(self, buffer: Buffer, array: Any, written: bool) -> Any:
        try:
            address = array.data_ptr()
        except RuntimeError as error:  # sparse tensors, and those of torch.func
            raise buffer.refusal(f"needs a dense tensor with memory of its own: {error}") from None
        # Without memory, a tensor's address is its offset alone, and so is small.
        if (
            address < 1 << 40
            and address <= array.storage_offset() * array.element_size()
            and array.numel()
        ):
            raise buffer.refusal("is a tensor with no memory behind it")
        if array.is_neg():
            raise buffer.refusal("is only a negated view: use resolve_neg()")
        if buffer.may_be_complex and array.is_conj():
            raise buffer.refusal("is only a conjugate view: use resolve_conj()")
        if (array.requires_grad and self.torch.is_grad_enabled()) or (
            self.forward_ad._current_level >= 0
            and self.forward_ad.unpack_dual(array).tangent is not None
        ):
            raise buffer.refusal("requires a gradient, which would be lost: use detach()")
        if self.is_tracing():
            raise buffer.refusal("is being traced, and the trace would not record the call")
        if written:
            if array.is_inference() and not self.torch.is_inference_mode_enabled():
                raise buffer.refusal("is an inference tensor, written outside inference_mode()")
            self.increment_versions((array,))  # autograd may have saved the old contents
        return array if self.exchange else self.describe(buffer, array)

    def describe(self, buffer: Buffer, array: Any) -> bytes:
        """For releases with no DLPack functions in C, whose capsules may not be written through."""
        if array.is_nested or array.is_quantized or not (array.is_cuda or array.is_cpu):
            raise buffer.refusal("needs a dense tensor of plain numbers, on the CPU or CUDA")
        name, size = str(array.dtype).removeprefix("torch."), array.element_size()
        buffer.check(
            numpy.dtype(name) if name in numpy.sctypeDict else name, size, tuple(array.shape)
        )
        axes = [n for k, extent in enumerate(array.shape) for n in (extent, size * array.stride(k))]
        stream = self.torch.cuda.current_stream(array.device).cuda_stream if array.is_cuda else 0
        return protocols.pack(array.data_ptr(), stream, array.is_cuda, True, size, axes)

    def dtype(self, buffer: Buffer) -> Any:
        return getattr(self.torch, buffer.dtype_name)

    def empty(self, shape: tuple[int, ...], dtype: Any, beside: Any) -> Any:
        return beside.new_empty(*shape, dtype=dtype)


def _is_of(array: Any, module: str, name: str) -> bool:
    return isinstance(array, getattr(sys.modules.get(module), name, ()))


def is_plain(array: Any) -> bool:
    """False for an array that is more than its data."""
    if _is_of(array, "torch", "Tensor"):
        return type(array).__torch_dispatch__ is sys.modules["torch"].Tensor.__torch_dispatch__
    return not isinstance(array, numpy.ndarray) or is_plain_ndarray(type(array))


def kind_of(array: Any) -> Kind | None:
    if _is_of(array, "torch", "Tensor"):
        return PyTorch(sys.modules["torch"])
    if _is_of(array, "cupy", "ndarray"):
        return CuPy(sys.modules["cupy"])
    if _is_of(array, "jax", "Array"):
        return Jax()
    if getattr(array, "__cuda_ndarray__", False):
        return Numba()
    return kind_by_protocol(array)
