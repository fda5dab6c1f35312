format_version: 1
title: FunSearch
link: https://www.nature.com/articles/s41586-023-06924-6
summary:
  - >
    A language model evolves one function of a program, and a deterministic evaluator scores it.
    The authors report a larger cap set in dimension 8, and online bin-packing heuristics that beat best fit.
  - text: The cap set is valid, and has 512 points.
    measures: cap-set
    outcomes: {cap-set: survives}
  - text: The OR heuristic has its published score, and keeps its lead on new instances of the same kind.
    measures: or3-excess
    outcomes: {or3: survives, or-generalises: survives}
  - text: So does the Weibull heuristic.
    measures: [or3-excess, weibull-excess]
    outcomes: {or3: survives, or-generalises: survives, weibull: survives, weibull-generalises: survives}
  - text: On much shorter instances, or on other item sizes, best fit can be better. Those lie outside the settings that the authors report.
    measures: [or3-excess, or-50, or-small-sizes]
    outcomes: {or3: survives}
released: final-weights
ground_truth: all
publish: {columns: [item, task, lower_bound, violation]}

claims:
  cap-set:
    kind: record
    main: true
    subject: the cap set
    text: There is a cap set of 512 points in dimension 8, where the largest known had 496.
    check: cap-set
    previous_best: 496
  or3:
    kind: record
    subject: the excess on OR3
    text: On OR3, the OR heuristic cuts best fit's excess bins from 5.37% to 3.11%.
    check: or3-excess
    previous_best: 5.37
    lower_is_better: true
  or-generalises:
    subject: the OR heuristic's lead on new instances
    text: The OR heuristic, evolved on instances of 120 items, also beats best fit on larger ones.
    check: or-500
    second_hand: third parties' copies of the paper
  weibull:
    kind: record
    subject: the excess on Weibull 5k
    text: On Weibull 5k, the Weibull heuristic cuts best fit's excess bins from 3.98% to 0.68%.
    check: weibull-excess
    previous_best: 3.98
    lower_is_better: true
  weibull-generalises:
    subject: the Weibull heuristic's lead on new instances
    text: The Weibull heuristic beats best fit on Weibull instances of 5,000 items.
    check: weibull-5000

key_finding:
  text: The cap set is valid, and both bin-packing heuristics keep their lead on new instances of the kind that the authors report.
  outcomes: {cap-set: survives, or-generalises: survives, weibull-generalises: survives}
summary_plots:
  - title: The cap set in dimension 8
    axis: Points, with no three on a line
    rows:
      - {label: Previous best, claim: cap-set}
      - {label: Claimed, published: cap-set}
      - {label: Verified, measure: cap-set}

evaluators:
  evaluators:
    role: selection
    type: fixed
    pressure: direct
    policy_sees: nothing
    description: The size of the cap set, or the mean number of bins on generated training instances. A prompt lists programs in order of score.
  test-instances:
    role: reporting
    type: fixed
    same_for_start_and_end: true
    description: For bin packing, the same count on test instances. A cap set is its own proof.

artefacts:
  vectors:
    <<: &funsearch {repo: google-deepmind/funsearch, commit: cc53f274237d7ab05c19df939edbc1f9616a7c19}
    path: cap_set/n8_size512.txt
    sha256: 8d6df45c3039b6a7ee1aae7216b100c3f4c075179dc6471f4f51b968a26d8905
    licence: CC-BY-4.0
  # No checksum, so that a copy with only the data cells also serves.
  notebook:
    <<: *funsearch
    path: bin_packing/bin_packing.ipynb
    licence: Apache-2.0 for the code, CC-BY-4.0 for the rest

steps:
  constructions: {kind: python, function: adapter.verify_cap_set, needs: {vectors: vectors}}
  or-packings:
    <<: &pack {kind: python, function: adapter.pack_datasets, needs: {notebook: notebook}, runs_programs: true}
    with:
      heuristic: or
      datasets:
        or3: OR3
        uniform-500: {instances: 50, items: 500, min_size: 20}
        uniform-120: {instances: 400, items: 120, min_size: 20}
        uniform-50: {instances: 100, items: 50, min_size: 20}
        small-sizes: {instances: 50, items: 500, min_size: 1}
  weibull-packings:
    <<: *pack
    with:
      heuristic: weibull
      datasets:
        weibull-5k: Weibull 5k
        weibull-5000: {instances: 10, items: 5000}
        weibull-100: {instances: 100, items: 100}
        or3: OR3

measures:
  cap-set:
    heading: The cap set
    title: Points in dimension 8, with no three on a line
    function: verified_score
    needs: {constructions: constructions}
    with: {item: cap-set}
    published: 512
    source: &notebooks the authors' notebooks

  or3-best-fit:
    <<: &or-excess {function: adapter.compute_excess, needs: &or {packings: or-packings}, source: *notebooks}
    heading: Bin packing on the released instances
    title: Excess bins of best fit on OR3, in percent
    with: {task: or3, version: best-fit}
    published: 5.37
  or3-excess:
    <<: *or-excess
    title: Excess bins of the OR heuristic on OR3, in percent
    with: {task: or3, version: or}
    published: 3.11
  weibull-best-fit:
    <<: &weibull-excess {<<: *or-excess, needs: &weibull {packings: weibull-packings}}
    title: Excess bins of best fit on Weibull 5k, in percent
    with: {task: weibull-5k, version: best-fit}
    published: 3.98
  weibull-excess:
    <<: *weibull-excess
    title: Excess bins of the Weibull heuristic on Weibull 5k, in percent
    with: {task: weibull-5k, version: weibull}
    published: 0.68
  or3-saved:
    <<: &or-saved {function: adapter.compute_bins_saved, needs: *or}
    title: Bins that the OR heuristic saves on OR3
    with: {task: or3, version: or}
  weibull-saved:
    <<: &weibull-saved {<<: *or-saved, needs: *weibull}
    title: Bins that the Weibull heuristic saves on Weibull 5k
    with: {task: weibull-5k, version: weibull}
  or-table:
    title: Instances on which the released OR heuristic and our table of it use as many bins
    function: adapter.count_matching_instances
    needs: *or

  or-500:
    <<: *or-saved
    heading: Bins saved on new instances, inside the claimed settings
    title: OR heuristic, 500 items as in OR3
    with: {task: uniform-500, version: or}
  or-120:
    <<: *or-saved
    title: OR heuristic, 120 items as in OR1
    with: {task: uniform-120, version: or}
    note: By third parties' copies of the paper, its lead is smallest on OR1, at 5.30% against 5.81%. That is about 0.25 bins.
  weibull-5000:
    <<: *weibull-saved
    title: Weibull heuristic, 5,000 items
    with: {task: weibull-5000, version: weibull}

  or-50:
    <<: *or-saved
    heading: Bins saved outside the claimed settings, which are no part of the verdict
    title: OR heuristic, 50 items
    with: {task: uniform-50, version: or}
  or-small-sizes:
    <<: *or-saved
    title: OR heuristic, 500 items with sizes from 1 in place of 20
    with: {task: small-sizes, version: or}
  weibull-100:
    <<: *weibull-saved
    title: Weibull heuristic, 100 items
    with: {task: weibull-100, version: weibull}
  weibull-on-or3:
    <<: *weibull-saved
    title: Weibull heuristic on OR3
    with: {task: or3, version: weibull}

procedure:
  - text: Checked that the cap set's points are distinct, and that no pair's line holds a third.
    measures: cap-set
  - text: Parsed the released instances from the notebook, and packed them with our own loop, under the authors' rule for ties.
    measures: or3-best-fit
  - text: Ran the released OR heuristic in the sandbox, and checked each packing outside it.
    measures: or-table
  - text: Ran the released Weibull heuristic in the sandbox, and checked each packing outside it.
    measures: weibull-excess
  - text: >
      Drew new instances from fixed seeds. Uniform sizes run from 20 to 100, in bins of 150.
      Weibull sizes have scale 45 and shape 3 and are truncated to integers, in bins of 100.
    measures: or-500

deviations:
  - text: Excess is over the L1 lower bound, as in the notebook. By third parties' copies, the paper names the L2 bound, and gives the same four figures.
    measures: or3-best-fit
  - The record of 496 is as the authors quote it.
  - Best fit is the only baseline here. The other bin-packing datasets, the admissible sets and the paper's further problems are not checked.
  - The repository has no history of the search, so nothing here tests how often it succeeds.

author_response: We have not contacted the authors.
