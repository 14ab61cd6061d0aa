"""What Numba takes a `Pointer` for."""

from typing import Any

from numba.core import cgutils, types
from numba.experimental.function_type import FunctionModel
from numba.extending import NativeValue, register_model, unbox


class PointerType(types.FunctionType):
    """A function whose address is an attribute. Numba's own type asks Python for it each time."""


def _read_address(kind: PointerType, pointer: Any, c: Any) -> Any:
    function = cgutils.create_struct_proxy(kind)(c.context, c.builder)
    address = c.pyapi.object_getattr_string(pointer, "address")
    function.c_addr = c.pyapi.long_as_voidptr(address)
    c.pyapi.decref(address)
    return NativeValue(function._getvalue())


register_model(PointerType)(FunctionModel)
unbox(PointerType)(_read_address)
