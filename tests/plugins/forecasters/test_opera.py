import numpy as np
import pandas as pd
import pytest

import gamesim

COLUMNS = {
    "mlpol": ("mlpol", {}),
    "boa": ("boa", {}),
    "mlprod": ("mlprod", {}),
    "ewa": ({"type": "ewa", "eta": 1e-7}, {}),
    "fixed_share": ({"type": "fixed-share", "eta": 1e-7, "alpha": 0.05}, {}),
    "ogd": ({"type": "ogd", "opera": True}, {}),
    "ridge": ({"type": "ridge", "lambda": 1e7}, {}),
    "mlpol_absolute": ("mlpol", {"type": "absolute"}),
    "mlpol_percentage": ("mlpol", {"type": "percentage"}),
    "mlpol_pinball_90": ("mlpol", {"type": "pinball", "tau": 0.9}),
    "mlpol_with_gaps": ("mlpol", {}),
}


@pytest.mark.parametrize("column", COLUMNS)
def test_predictions_match_opera_on_the_electric_load(column, expected_folder):
    table = pd.read_csv(expected_folder / "electric-load-opera.csv")
    assert set(table) == {"load", "gam", "ar", "gbm", *COLUMNS}
    advice = table[["gam", "ar", "gbm"]].copy()
    if column == "mlpol_with_gaps":
        advice.iloc[19:45, 0] = advice.iloc[2::7, 2] = np.nan
    forecaster, game = COLUMNS[column]
    result = gamesim.play(
        forecaster, table.load, advice, game={"type": "square", "low": -np.inf, "high": np.inf} | game
    )
    np.testing.assert_allclose(result.predictions, table[column], rtol=1e-9)
