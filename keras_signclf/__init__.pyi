from . import data as data
from . import layers as layers
from . import models as models
from . import plots as plots
from . import tuning as tuning
from .core.errors import InputError as InputError
from .verbs.cross_validate import cross_validate as cross_validate
from .verbs.embed import embed as embed
from .verbs.evaluate import evaluate as evaluate
from .verbs.export import export as export
from .verbs.inspect import inspect as inspect
from .verbs.load import class_names as class_names
from .verbs.load import load as load
from .verbs.predict import iter_predict as iter_predict
from .verbs.predict import predict as predict
from .verbs.sample_data import fetch as fetch
from .verbs.sample_data import synthetic_hands as synthetic_hands
from .verbs.sample_data import synthetic_sounds as synthetic_sounds
from .verbs.scan import iter_scan as iter_scan
from .verbs.scan import scan as scan
from .verbs.scan import window_scores as window_scores
from .verbs.train import train as train
from .verbs.tune import tune as tune

__version__: str
