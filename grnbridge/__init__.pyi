# The public names, for type checkers and for the lazy imports of __init__.py alike.
from .analysis.activities import activity as activity
from .analysis.graphs import d_separated as d_separated
from .analysis.graphs import shd as shd
from .analysis.graphs import to_cpdag as to_cpdag
from .analysis.scores import Scores as Scores
from .analysis.scores import evaluate as evaluate
from .core.network import Network as Network
from .core.prior import Prior as Prior
from .errors import ClusterError as ClusterError
from .errors import DataWarning as DataWarning
from .errors import InputError as InputError
from .errors import MissingDependency as MissingDependency
from .errors import NotEnoughMemory as NotEnoughMemory
from .io.design import read_design as read_design
from .io.edge_tables import read_regulators as read_regulators
from .io.expression import read_expression as read_expression
from .io.networks import read_network as read_network
from .io.prior import combine_priors as combine_priors
from .io.prior import make_prior as make_prior
from .io.prior import read_prior as read_prior
from .measures.association import association as association
from .measures.independence import independence_test as independence_test
from .measures.pair import dependence as dependence
from .methods.aggregation import aggregate as aggregate
from .methods.groups import infer_groups as infer_groups
from .methods.inference import infer as infer
from .plots.figures import plot_edge as plot_edge
from .plots.figures import plot_matrix as plot_matrix
from .plots.report import report as report
from .r.validation import validate as validate
from .runtime.tasks import execution as execution
from .simulation.data import Simulation as Simulation
from .simulation.data import simulate as simulate
from .simulation.priors import synthetic_prior as synthetic_prior

__version__: str
