from . import repeats as repeats
from . import selection as selection
from . import sweep as sweep
from .page import write_report as write_report
