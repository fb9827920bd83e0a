"""Errors whose message is for the user: one line with the file, the cause and the remedy."""


class SlidescoutError(Exception):
    """Anything that is shown as a message, without a traceback."""


class ConfigError(SlidescoutError):
    """The call or the config is wrong."""


class ModelError(SlidescoutError):
    """A model cannot be loaded or run."""


class DataError(SlidescoutError):
    """Annotations, labels or training data cannot be used."""


class SlideError(SlidescoutError):
    """One slide cannot be analysed. Others still can."""


class PluginError(SlidescoutError):
    """A plugin broke its contract."""
