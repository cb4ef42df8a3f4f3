"""Outbreak forecasts and what-ifs from case counts.

Names load when first used, so that the command starts quickly.
"""

from importlib import import_module
from typing import Any

from epiwhatif.core.errors import InputError
from epiwhatif.core.version import __version__

_MODULES = {
    "api.whatif.admissions": ["CapacitySearch", "compare"],
    "api.fitting.backtesting": ["backtest"],
    "api.whatif.doses": ["best_order"],
    "api.fitting.fit": ["fit"],
    "api.questions.nowcast": ["nowcast"],
    "api.hub.submission": ["hub_submission"],
    "api.places.batch": ["forecast_places"],
    "api.questions.season": ["season"],
    "api.weekly.hubs": ["report_submission", "with_hub"],
    "api.weekly.report": ["Report"],
    "cases.reading": ["read_cases", "read_groups"],
    "core.distributions": ["Fixed", "LogitNormal", "LogNormal"],
    "core.fit": ["Fit"],
    "core.outlook": ["Outlook"],
    "core.series": ["CaseSeries"],
    "estimators.deepimc": ["calibrate_abm"],
    "hospital.analysis": ["screen_hospital"],
    "hospital.records.example": ["simulate_hospital"],
    "hospital.records.reading": ["read_hospital"],
    "hospital.settings": ["HospitalSettings"],
    "hospital.tasks": ["predict_tasks"],
    "outlook.forecast": ["forecast"],
    "outlook.measures": [
        "CloseSchools",
        "FasterIsolation",
        "IncreaseTransmission",
        "ReduceTransmission",
        "SchoolHolidays",
        "Shield",
        "Vaccinate",
        "Variant",
        "WorkFromHome",
    ],
    "outlook.assumed": ["Outbreak"],
    "outlook.care": ["Hospital"],
    "outlook.closed.comparison": ["compare_closed"],
    "outlook.closed.controls": [
        "CatchUp",
        "IsolateCases",
        "Prophylaxis",
        "Quarantine",
        "ReduceContact",
    ],
    "outlook.closed.setting": ["ClosedSetting", "Response"],
    "outlook.groups.groups": ["Groups"],
    "outlook.groups.uploads": ["read_contacts"],
    "outlook.plans.plan": ["Plan", "Scenario", "read_plan"],
    "priors.transfer": ["transfer"],
    "priors.waves": ["waves"],
    "report.documents.brief": ["brief"],
    "report.whatif.findings": ["findings"],
    "report.documents.hindsight": ["hindsight", "update_scenario"],
    "report.whatif.outcomes": ["outcome_table"],
    "report.documents.saved": ["SavedScenario"],
    "report.weekly.documents": ["write_week"],
    "store.work.reports": [
        "delete_report",
        "list_reports",
        "load_report",
        "load_week",
        "publish_report",
    ],
    "store.files": ["export_fit", "export_scenario", "import_fit", "import_scenario"],
    "store.work.scenarios": [
        "delete_scenario",
        "expire_scenario",
        "list_scenarios",
        "load_scenario",
        "save_scenario",
    ],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = ["InputError", "__version__"]
__all__ += list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'epiwhatif' has no attribute {name!r}")
    return getattr(import_module(f"epiwhatif.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
