from . import bounds as bounds
from . import calibration as calibration
from . import rounds as rounds
from . import weights as weights
