"""The command line of `fzn-unchoose`. argparse would take longer to load than many models take."""

USAGE = """\
Usage: fzn-unchoose [options] MODEL.fzn

Solves a FlatZinc model; - is standard input. MiniZinc runs this for `--solver unchoose`.

  -a            print all solutions, or when optimising each better one
  -n COUNT      stop after COUNT solutions of a satisfaction problem
  -i            when optimising, print each better solution
  -f            free search: the search annotation is only one strategy among several
  -p COUNT      search with COUNT processes
  -r SEED       the seed for random choices
  -s            print statistics
  -t MS         stop after MS milliseconds
  -v            log each better solution and bound on standard error
  --learn WHEN  learn from failures: auto, on or off
  --presolve on|off
                whether to simplify the model first
  -h, --help    show this text
"""
SWITCHES = ("-a", "-i", "-f", "-s", "-v", "-h", "--help")
LEAST = {"-n": 0, "-p": 1, "-t": 0, "-r": None}
WORDS = {"--learn": ("auto", "on", "off"), "--presolve": ("on", "off")}  # the default first


class Flags:
    def __init__(self, arguments: list[str]) -> None:
        switches, numbers, paths = set(), {}, []
        chosen = {flag: choices[0] for flag, choices in WORDS.items()}
        words = iter(arguments)
        for word in words:
            if word in SWITCHES:
                switches.add(word)
            elif word in LEAST:
                numbers[word] = _number(word, next(words, ""))
            elif (flag := word.partition("=")[0]) in WORDS:
                chosen[flag] = _word(flag, word.partition("=")[2] or next(words, ""))
            elif word.startswith("-") and word != "-":
                raise ValueError(f"unknown option {word}; --help lists them")
            else:
                paths.append(word)
        self.wants_help = not switches.isdisjoint(["-h", "--help"])
        if len(paths) != 1 and not self.wants_help:
            raise ValueError(f"expected one FlatZinc file, not {len(paths)}; see --help")
        self.path = paths[0] if paths else ""
        # As in other solvers, 0 solutions or milliseconds means no limit.
        self.most_solutions = numbers.get("-n", 0 if "-a" in switches else 1) or None
        self.time_limit = min(numbers["-t"], 10**15) / 1000 if numbers.get("-t") else None
        self.shows_progress = "-a" in switches or "-i" in switches
        self.is_free = "-f" in switches
        self.shows_statistics = "-s" in switches
        self.is_verbose = "-v" in switches
        self.workers = numbers.get("-p")
        self.seed = numbers.get("-r")
        self.learn = None if chosen["--learn"] == "auto" else chosen["--learn"] == "on"
        self.presolve = chosen["--presolve"] == "on"


def _word(flag: str, word: str) -> str:
    *others, last = WORDS[flag]
    if word not in WORDS[flag]:
        raise ValueError(f"{flag} takes {', '.join(others)} or {last}, not {word!r}")
    return word


def _number(flag: str, word: str) -> int:
    try:
        number = int(word)
    except ValueError:
        raise ValueError(f"{flag} takes an integer, not {word!r}") from None
    if (least := LEAST[flag]) is not None and number < least:
        raise ValueError(f"{flag} must be at least {least}, not {number}")
    return number
