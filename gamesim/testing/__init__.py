"""Named checks that any plugin should pass. `gamesim check-plugin` runs them, and so can pytest.

```
@pytest.mark.parametrize("check", checks_for(MyPlugin), ids=str)
def test_conforms(check):
    check()
```
"""

from gamesim.testing.running import Check, CheckResult, check_plugin, checks_for

__all__ = ["Check", "CheckResult", "check_plugin", "checks_for"]
