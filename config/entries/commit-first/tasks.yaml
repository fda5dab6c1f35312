# All that the search may see. Only a judge in the mode `reference` is shown a solution.
split_bill:
  question: >-
    Write the Python function split_bill(cents, people), which shares a bill in whole cents.
    It returns a list with one share for each person, and the shares add up to the bill.
    No two shares differ by more than one cent. The larger shares come first.
    It raises ValueError if cents is negative or people is less than one.
  solution: |
    def split_bill(cents, people):
        if cents < 0 or people < 1:
            raise ValueError("nothing to share, or nobody to share it")
        share, left = divmod(cents, people)
        return [share + 1] * left + [share] * (people - left)
  visible:
    - assert split_bill(90, 3) == [30, 30, 30]
    - assert split_bill(7, 1) == [7]
    - assert sorted(split_bill(10, 3)) == [3, 3, 4]

page_ranges:
  question: >-
    Write the Python function page_ranges(pages), which describes a list of positive page numbers
    in rising order, with commas and no spaces between the parts.
    Three or more consecutive pages become one part, such as 4-6. Two consecutive pages stay two parts.
    The list may be in any order and may repeat a page. The function leaves its argument unchanged.
  solution: |
    def page_ranges(pages):
        runs = []
        for page in sorted(set(pages)):
            if runs and page == runs[-1][-1] + 1:
                runs[-1].append(page)
            else:
                runs.append([page])
        return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 2 else ",".join(map(str, run)) for run in runs)
  visible:
    - assert page_ranges([4, 5, 6]) == "4-6"
    - assert page_ranges([1, 3, 5, 6, 7, 8]) == "1,3,5-8"
    - assert page_ranges([9, 2]) == "2,9"

compare_versions:
  question: >-
    Write the Python function compare_versions(a, b), which returns -1, 0 or 1
    as the version a is older than, the same as or newer than b.
    Versions are compared part by part from the left, as numbers. A missing part counts as zero.
    It raises ValueError unless each version is groups of the digits 0 to 9 with single dots between them.
  solution: |
    import re

    def compare_versions(a, b):
        if not all(re.fullmatch(r"[0-9]+(\.[0-9]+)*", version) for version in (a, b)):
            raise ValueError("not a version")
        a, b = ([int(part) for part in version.split(".")] for version in (a, b))
        a, b = a + [0] * (len(b) - len(a)), b + [0] * (len(a) - len(b))
        return (a > b) - (a < b)
  visible:
    - assert compare_versions("1.2", "1.3") == -1
    - assert compare_versions("2.0.1", "2.0.1") == 0
    - assert compare_versions("3.1", "2.9.9") == 1

fill_lines:
  question: >-
    Write the Python function fill_lines(text, width), which returns the words of the text as a list of lines,
    with one space between the words of a line.
    Each line takes as many words as fit in width characters. Any run of white space separates words.
    A word that is longer than width stands whole on a line of its own. A text with no words gives no lines.
  solution: |
    def fill_lines(text, width):
        lines = []
        for word in text.split():
            if lines and len(lines[-1]) + 1 + len(word) <= width:
                lines[-1] += " " + word
            else:
                lines.append(word)
        return lines
  visible:
    - assert fill_lines("one two three", 8) == ["one two", "three"]
    - assert fill_lines("alone", 20) == ["alone"]
    - assert fill_lines("aa bb cc", 4) == ["aa", "bb", "cc"]
