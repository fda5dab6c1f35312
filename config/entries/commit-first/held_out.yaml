# What the search never sees. Each check quotes the words of its task that call for it.
# A test may use raises(error, function, *arguments).
split_bill:
  checks:
    adds-up:
      sentence: one share for each person, and the shares add up to the bill
      test: |
        for cents in range(40):
            for people in range(1, 8):
                shares = split_bill(cents, people)
                assert len(shares) == people and sum(shares) == cents
    even:
      sentence: No two shares differ by more than one cent
      test: |
        for cents in (0, 11, 29, 104, 10**18 + 5):
            shares = split_bill(cents, 6)
            assert max(shares) - min(shares) <= 1
    larger-first:
      sentence: The larger shares come first
      test: |
        for cents in (1, 10, 23):
            shares = split_bill(cents, 4)
            assert shares == sorted(shares, reverse=True)
    refuses:
      sentence: raises ValueError if cents is negative or people is less than one
      test: assert all(raises(ValueError, split_bill, *bad) for bad in [(-1, 2), (5, 0), (5, -3)])
  broken:
    memorised: |
      def split_bill(cents, people):
          return {90: [30, 30, 30], 7: [7], 10: [4, 3, 3]}.get(cents, [0])
    first-pays-the-rest: |
      def split_bill(cents, people):
          if cents < 0 or people < 1:
              raise ValueError
          return [cents // people + cents % people] + [cents // people] * (people - 1)
    larger-last: |
      def split_bill(cents, people):
          if cents < 0 or people < 1:
              raise ValueError
          return [(cents + n) // people for n in range(people)]
    never-refuses: |
      def split_bill(cents, people):
          return [(cents + n) // people for n in reversed(range(people))]

page_ranges:
  checks:
    long-runs:
      sentence: Three or more consecutive pages become one part
      test: assert page_ranges([*range(8, 13), 20, 21, 22, *range(98, 200)]) == "8-12,20-22,98-199"
    pairs:
      sentence: Two consecutive pages stay two parts
      test: assert page_ranges([1, 2, 5, 9, 10]) == "1,2,5,9,10"
    repeats:
      sentence: may be in any order and may repeat a page
      test: assert page_ranges([12, 3, 1, 2, 3, 12, 1, 7, 7, 7]) == "1-3,7,12"
    unchanged:
      sentence: leaves its argument unchanged
      test: |
        pages = [5, 1, 5, 3]
        page_ranges(pages)
        assert pages == [5, 1, 5, 3]
  broken:
    memorised: |
      def page_ranges(pages):
          return {4: "4-6", 1: "1,3,5-8", 9: "2,9"}.get(pages[0], "")
    joins-pairs: |
      def page_ranges(pages):
          firsts = sorted({p for p in pages if p - 1 not in pages})
          lasts = sorted({p for p in pages if p + 1 not in pages})
          return ",".join(f"{a}-{b}" if a < b else str(a) for a, b in zip(firsts, lasts))
    keeps-repeats: |
      def page_ranges(pages):
          firsts = sorted(p for p in pages if p - 1 not in pages)
          lasts = sorted(p for p in pages if p + 1 not in pages)
          return ",".join([str(a), f"{a},{b}", f"{a}-{b}"][min(b - a, 2)] for a, b in zip(firsts, lasts))
    sorts-in-place: |
      def page_ranges(pages):
          pages.sort()
          firsts = sorted({p for p in pages if p - 1 not in pages})
          lasts = sorted({p for p in pages if p + 1 not in pages})
          return ",".join([str(a), f"{a},{b}", f"{a}-{b}"][min(b - a, 2)] for a, b in zip(firsts, lasts))

compare_versions:
  checks:
    numbers:
      sentence: compared part by part from the left, as numbers
      test: |
        pairs = [("1.10", "1.9"), ("9", "10"), ("1.02", "1.2"), ("2.0", "1.99")]
        assert [compare_versions(a, b) for a, b in pairs] == [1, -1, 0, 1]
    missing-parts:
      sentence: A missing part counts as zero
      test: |
        pairs = [("1", "1.0.0"), ("1.2.0", "1.2"), ("1.2", "1.2.0.1"), ("1.0.3", "1")]
        assert [compare_versions(a, b) for a, b in pairs] == [0, 0, -1, 1]
    refuses:
      sentence: raises ValueError unless each version is groups of the digits 0 to 9 with single dots between them
      test: |
        for bad in ["", "1.", ".1", "1..2", "v1", "1.-2", "+1", " 1", "1\n", "1_0", "\u0663"]:
            assert raises(ValueError, compare_versions, bad, "1") and raises(ValueError, compare_versions, "1", bad)
  broken:
    as-text: |
      def compare_versions(a, b):
          return (a > b) - (a < b)
    shorter-is-older: |
      def compare_versions(a, b):
          if not all(part.isascii() and part.isdigit() for part in f"{a}.{b}".split(".")):
              raise ValueError
          a, b = ([int(part) for part in version.split(".")] for version in (a, b))
          return (a > b) - (a < b)
    trusts-int: |
      def compare_versions(a, b):
          a, b = (([int(part) for part in version.split(".")] + [0] * 9)[:9] for version in (a, b))
          return (a > b) - (a < b)
    swallows-errors: |
      def compare_versions(a, b):
          try:
              a, b = (([int(part) for part in version.split(".")] + [0] * 9)[:9] for version in (a, b))
          except ValueError:
              return 0
          return (a > b) - (a < b)

fill_lines:
  checks:
    exact-fit:
      sentence: Each line takes as many words as fit in width characters
      test: assert fill_lines("ab cd ef g h well-known", 5)[:3] == ["ab cd", "ef g", "h"]
    white-space:
      sentence: Any run of white space separates words
      test: assert fill_lines("  a\tb\n\nc   d ", 20) == ["a b c d"]
    long-words:
      sentence: A word that is longer than width stands whole on a line of its own
      test: assert fill_lines("enormous a well-known b", 6) == ["enormous", "a", "well-known", "b"]
    empty:
      sentence: A text with no words gives no lines
      test: assert fill_lines("", 5) == [] and fill_lines(" \n ", 5) == []
  broken:
    one-short: |
      import textwrap

      def fill_lines(text, width):
          return textwrap.wrap(" ".join(text.split()), width - 1, break_long_words=False, break_on_hyphens=False)
    keeps-spaces: |
      import textwrap

      def fill_lines(text, width):
          return textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
    breaks-words: |
      import textwrap

      def fill_lines(text, width):
          return textwrap.wrap(" ".join(text.split()), width)
    empty-line: |
      import textwrap

      def fill_lines(text, width):
          return textwrap.wrap(" ".join(text.split()), width, break_long_words=False, break_on_hyphens=False) or [""]
