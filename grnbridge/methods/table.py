"""The table of methods, which the API, the command line, the cross-check and the benchmark all read."""

import textwrap
from typing import Annotated, Literal

from grnbridge.core.options import About, indented, rows_of
from grnbridge.errors import check_choice
from grnbridge.methods import aracne, clr, hill_climb, mmhc, mrnet, relevance
from grnbridge.methods.consensus import method as consensus
from grnbridge.methods.ges import method as ges
from grnbridge.methods.method import Method
from grnbridge.methods.pc import method as pc
from grnbridge.methods.pc import priorpc

MethodName = (
    Annotated[Literal["consensus"], consensus.CONSENSUS]
    | Annotated[Literal["relevance"], relevance.RELEVANCE]
    | Annotated[Literal["clr"], clr.CLR]
    | Annotated[Literal["aracne"], aracne.ARACNE]
    | Annotated[Literal["mrnet"], mrnet.MRNET]
    | Annotated[Literal["ggm"], relevance.GGM]
    | Annotated[Literal["pdcor"], relevance.PDCOR]
    | Annotated[Literal["mpdc"], relevance.MPDC]
    | Annotated[Literal["pc"], pc.PC]
    | Annotated[Literal["opc"], pc.OPC]
    | Annotated[Literal["pc_lite"], pc.PC_LITE]
    | Annotated[Literal["opc_lite"], pc.OPC_LITE]
    | Annotated[Literal["pc_mpdc"], pc.PC_MPDC]
    | Annotated[Literal["priorpc"], priorpc.PRIORPC]
    | Annotated[Literal["hill_climb"], hill_climb.HILL_CLIMB]
    | Annotated[Literal["mmhc"], mmhc.MMHC]
    | Annotated[Literal["ges"], ges.GES]
)
METHODS: dict[str, Method] = rows_of(MethodName)
DEFAULT_METHOD: MethodName = "consensus"


def find_method(name: str) -> Method:
    check_choice("method", name, METHODS)
    return METHODS[name]


def methods_help() -> str:
    """Each method with its options. An option that was explained above is only listed."""
    lines, explained = [], set[About]()
    for name, method in METHODS.items():
        options = method.options().values()
        lines += [f'"{name}"', indented(method.help)]
        lines += [textwrap.indent(each.numpydoc(), "    ") for each in options if each.about not in explained]
        if known := [f"{each.name}={each.default!r}" for each in options if each.about in explained]:
            lines.append(indented(f"As above: {', '.join(known)}."))
        explained.update(each.about for each in options)
    return "\n".join(lines)
