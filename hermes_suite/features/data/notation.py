"""What goes with numbers, in a file or in an answer. Valid in Python and DuckDB patterns."""

THIN_SPACES = "\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
SPACE = f"[ {THIN_SPACES}]"
CURRENCY_CODES = "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|RUB"
CURRENCY = rf"(?:US|CA|AU|NZ|HK|[ACRS])?\$|[€£¥￥₹₽₩₺₪₫฿]|{CURRENCY_CODES}"
MONTHS = tuple(
    "January February March April May June July August September October November December".split()  # noqa: SIM905
)
