from slidescout_contracts.hosting.survey import Look, Survey

__all__ = ["Look", "Survey"]
