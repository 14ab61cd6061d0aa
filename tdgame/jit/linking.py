"""Optimises and assembles a kernel once, together with all that it calls.

Numba treats every function as a program of its own: it wraps it for Python and for C, optimises it
three times and assembles it, and then does the same again inside each caller. Here a function that
another calls is only translated to LLVM's language.
"""

# Numba's classes have no annotations, and nor do the methods that these inherit.
# mypy: disable-error-code="no-untyped-call"

from typing import Any

from llvmlite.binding import Linkage
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Program(JITCodeLibrary):
    """The code of a function that Python calls."""

    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:  # a callee, which nothing else will use
                function.linkage = Linkage.internal
        for variable in self._final_module.global_variables:
            if variable.linkage == Linkage.common:  # an environment: loading it imports its module
                variable.linkage = Linkage.linkonce_any  # which is dropped if it is not used
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _Part(_Program):
    """The code of a function that another calls. It only ever runs as a part of its callers."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class ProgramCompiler(Compiler):
    def compile_extra(self, func: Any) -> Any:
        codegen = self.state.targetctx.codegen()
        self.state.library = _Program(codegen, func.__qualname__)
        self.state.library.enable_object_caching()
        result = super().compile_extra(func)
        for environment in result._find_referenced_environments():  # a part needs its own to print
            codegen.set_env(environment.env_name, environment)
        return result


class PartCompiler(Compiler):
    def compile_extra(self, func: Any) -> Any:
        self.state.library = _Part(self.state.targetctx.codegen(), func.__qualname__)
        flags = self.state.flags
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        result = super().compile_extra(func)
        key = object()  # Numba finds a callee's code under its entry point, which a part lacks
        result.target_context.insert_user_function(key, result.fndesc, [result.library])
        return result._replace(entry_point=key)
