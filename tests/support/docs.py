"""The examples in the docs, so that tests run them as they stand."""

import re

from support import ROOT


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
