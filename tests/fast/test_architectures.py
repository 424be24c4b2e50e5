"""The pure functions behind architecture and toolkit choices, run with `cmake -P`."""

import random

import pytest

from support import ROOT, run, write

CUDA_13 = "75;80;86;87;89;90;90a;100;100a;100f;103;110;120;120a;121"
CUDA_12_8 = "50;52;60;70;80;90;100;101;120"


@pytest.fixture
def evaluate(tmp_path):
    """Calls a function once for each tuple of arguments, and returns the results."""

    def call(function, *cases, result="out"):
        lines = [
            "cmake_minimum_required(VERSION 4.4)",
            f'include("{ROOT}/cmake/Modules/All.cmake")',
        ]
        for arguments in cases:
            quoted = " ".join(f"[==[{argument}]==]" for argument in arguments)
            lines += [f"_torchext_{function}(out {quoted})", f'message("${{{result}}}")']
        output = run("cmake", "-P", write(tmp_path / "script.cmake", "\n".join(lines)))
        return [line.replace(";", " ") for line in output.splitlines()]

    return call


SPELLINGS = {
    "8.0 8.6+PTX": "sm_80 sm_86 compute_86",
    "8.0;9.0a": "sm_80 sm_90a",
    "9.0a+PTX": "sm_90a compute_90a",
    "Ampere": "sm_80 sm_86 compute_86",
    "Ampere+PTX": "sm_80 sm_86 compute_80 compute_86",
    "Ampere+Tegra Hopper": "sm_87 sm_90 compute_90",
    "Blackwell": "sm_100 sm_103 sm_120 sm_121 compute_121",
    "Blackwell+Tegra": "sm_110",
    "8.6(8.0)": "sm_86",
    "80": "sm_80 compute_80",
    "80-real;90-virtual": "sm_80 compute_90",
    "100f": "sm_100f compute_100f",
    "10.0f": "sm_100f",
    "90A-REAL": "sm_90a",
    "all-major": "sm_75 sm_80 sm_90 sm_100 sm_110 sm_120 compute_120",
    "ALL": "sm_75 sm_80 sm_86 sm_87 sm_89 sm_90 sm_100 sm_103 sm_110 sm_120 sm_121 compute_120",
    "sm_90, SM80,compute_90": "sm_80 sm_90 compute_90",
    " '12.0' \"8.6 + ptx\";;\r\n": "sm_86 sm_120 compute_86",
    "['8.0', '8.0']": "sm_80",
    "“8.0”": "sm_80",
}


def test_every_spelling_is_read(evaluate):
    results = evaluate("parse_architectures", *[(text, CUDA_13) for text in SPELLINGS])
    assert dict(zip(SPELLINGS, results)) == SPELLINGS


def test_names_follow_the_toolkit(evaluate):
    results = evaluate(
        "parse_architectures", ("Blackwell", CUDA_12_8), ("Blackwell+Tegra", CUDA_12_8)
    )
    assert results == ["sm_100 sm_120 compute_120", "sm_101"]


def test_what_is_no_architecture_is_singled_out(evaluate):
    words = ["8", "8.0.1", "8.60", "9.0b", "gfx90a", "amper", "80-reel", "ptx", "${x}", "off"]
    cases = [(f"8.0 {word}", CUDA_13) for word in words]
    assert evaluate("parse_architectures", *cases, result="out_unknown") == words


def test_random_lists_survive_any_spelling_and_the_round_trip(evaluate):
    generator = random.Random(2)
    lists, texts = [], []
    for _ in range(150):
        names = generator.sample(CUDA_13.split(";"), generator.randint(1, 5))
        codes, words = set(), []
        for name in names:
            digits = name.rstrip("af")
            dotted = f"{digits[:-1]}.{name[len(digits) - 1 :]}"
            kinds, spellings = generator.choice(
                [
                    (["sm"], [dotted, f"sm_{name}", f"{name}-real"]),
                    (["compute"], [f"compute_{name}", f"{name}-virtual"]),
                    (["sm", "compute"], [name, f"{dotted}+ptx", f"sm_{name} + ptx"]),
                ]
            )
            codes |= {f"{kind}_{name}" for kind in kinds}
            word = generator.choice([str.upper, str.lower])(generator.choice(spellings))
            words.append(generator.choice(["{}", "'{}'", '"{}"']).format(word))
        lists.append(codes)
        texts.append(generator.choice([" ", ";", ",", ", ", "\t"]).join(words))

    parsed = evaluate("parse_architectures", *[(text, CUDA_13) for text in texts])
    assert [set(result.split()) for result in parsed] == lists
    spelled = evaluate("cmake_architectures", *[result.split() for result in parsed])
    assert evaluate("parse_architectures", *[(text, CUDA_13) for text in spelled]) == parsed


def test_default_is_torchs_list_that_can_be_built_plus_ptx(evaluate):
    results = evaluate(
        "default_architectures",
        ("sm_50;sm_70;sm_80;sm_120", CUDA_13),
        ("sm_80;sm_90;sm_90a", CUDA_13),
        ("sm_80;sm_100;sm_120;compute_120", "80;90"),
    )
    assert results == [
        "sm_80 sm_120 compute_120",
        "sm_80 sm_90 sm_90a compute_90",
        "sm_80 compute_80",
    ]


def test_sources_for_some_gpus_get_what_is_in_common(evaluate):
    cases = {
        ("sm_90a", "sm_80;sm_90;compute_90"): "sm_90a",
        ("sm_90;sm_90a", "sm_90"): "sm_90a",
        ("sm_90a", "sm_80;compute_80"): "",
        ("sm_80", "sm_86"): "",
        ("sm_80;compute_80", "sm_75;sm_86;sm_120;compute_120"): "sm_86 sm_120 compute_120",
        ("sm_90a;compute_90a", "sm_100"): "",
        ("sm_100f", "sm_90;sm_103;sm_120"): "sm_100f",
        ("sm_80;sm_90a;compute_80", "sm_80;sm_90;sm_100"): "sm_80 sm_90a sm_100",
    }
    assert evaluate("common_architectures", *cases) == list(cases.values())


def test_nvcc_flags_are_read(evaluate):
    cases = {
        ("-gencode arch=compute_80,code=sm_86",): "sm_86",
        ('--generate-code=arch=compute_90,code="[sm_90,compute_90]"',): "sm_90 compute_90",
        ("-O3 -arch=sm_80",): "sm_80 compute_80",
        ("-arch compute_80 -code sm_86",): "sm_86",
        ("-march=native -Dsm_80",): "",
    }
    assert evaluate("architectures_in_flags", *cases) == list(cases.values())


def test_toolkits_rank_same_minor_then_older_then_newer(evaluate):
    versions = ["13.0.88", "12.10.1", "12.9.86", "12.1.105", "12.4.131", "11.8.89", "12.3.1"]
    assert evaluate("rank_toolkits", ("12.4", *versions)) == [
        "12.4.131 12.3.1 12.1.105 12.9.86 12.10.1"
    ]
