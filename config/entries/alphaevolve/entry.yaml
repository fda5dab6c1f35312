format_version: 1
title: AlphaEvolve
link: https://arxiv.org/abs/2506.13131
summary:
  - >
    Language models evolve programs that search for mathematical constructions, and a program scores each one.
    The authors released the constructions that beat a published record, with their checkers.
  - text: >
      Every construction that we checked is valid in exact arithmetic and has the score that the authors give,
      among them the rank-48 product of 4x4 matrices and the 593 spheres in dimension 11.
    measures: &checked
      [matrix-444, improved-ranks, kissing-11, circles-26, circles-32, circles-21, distances-16, distances-14,
       heilbronn-11, heilbronn-13, heilbronn-14, autocorrelation-1, autocorrelation-2,
       autocorrelation-3, absolute-3, overlap]
  - text: >
      Two earlier records, 12.89 and 0.036, are quoted with too few digits to tell whether they were beaten.
      That is no evidence that they were not.
    outcomes: {distances-16: unsettled, heilbronn-11: unsettled}
    measures: [distances-16, heilbronn-11]
  - The earlier records are as the authors quote them. This card does not cover the search itself, or its uses within Google.
released: final-weights
ground_truth: all
publish: {columns: [item, violation]}

claims:
  matrix-444:
    kind: record
    main: true
    subject: the 4x4 matrix product
    text: The product of two 4x4 complex matrices has a tensor decomposition of rank 48, where Strassen's algorithm gives 49.
    check: matrix-444
    previous_best: 49
    lower_is_better: true
    second_hand: &paper third parties' copies of the paper
  improved-ranks:
    kind: figure
    subject: the 14 matrix sizes
    text: The best known rank is improved for 14 matrix sizes.
    check: improved-ranks
    second_hand: *paper
  kissing-11:
    kind: record
    subject: the kissing number
    text: The kissing number in dimension 11 is at least 593, up from 592.
    check: kissing-11
    previous_best: 592
  circles-26:
    kind: record
    subject: 26 circles
    text: 26 circles in the unit square have a sum of radii of 2.635, up from 2.634.
    check: circles-26
    previous_best: 2.634
  circles-32:
    kind: record
    subject: 32 circles
    text: 32 circles in the unit square have a sum of radii of 2.937, up from 2.936.
    check: circles-32
    previous_best: 2.936
  circles-21:
    kind: record
    subject: 21 circles
    text: 21 circles in a rectangle of perimeter 4 have a sum of radii of 2.365, up from 2.364.
    check: circles-21
    previous_best: 2.364
  distances-16:
    kind: record
    subject: distances in the plane
    text: 16 points in the plane have a squared ratio of largest to smallest distance of 12.889266112, down from 12.89.
    check: distances-16
    previous_best: 12.89
    lower_is_better: true
  distances-14:
    kind: record
    subject: distances in space
    text: 14 points in space have a squared ratio of largest to smallest distance of 4.165849767, down from 4.168.
    check: distances-14
    previous_best: 4.168
    lower_is_better: true
  heilbronn-11:
    kind: record
    subject: 11 Heilbronn points
    text: Among 11 points in a triangle of unit area, the smallest triangle exceeds 0.0365, up from 0.036.
    check: heilbronn-11
    previous_best: 0.036
  heilbronn-13:
    kind: record
    subject: 13 Heilbronn points
    text: Among 13 points in a convex region of unit area, the smallest triangle has 0.0309, up from 0.0306.
    check: heilbronn-13
    previous_best: 0.0306
  heilbronn-14:
    kind: record
    subject: 14 Heilbronn points
    text: Among 14 points in a convex region of unit area, the smallest triangle has 0.0278, up from 0.0277.
    check: heilbronn-14
    previous_best: 0.0277
  autocorrelation-1:
    kind: record
    subject: the first autocorrelation bound
    text: The first autocorrelation constant is at most 1.5053, down from 1.5098.
    check: autocorrelation-1
    previous_best: 1.5098
    lower_is_better: true
  autocorrelation-2:
    kind: record
    subject: the second autocorrelation bound
    text: The second autocorrelation constant is at least 0.8962, up from 0.88922.
    check: autocorrelation-2
    previous_best: 0.88922
  autocorrelation-3:
    kind: record
    subject: the third autocorrelation bound
    text: The third autocorrelation constant is at most 1.4557, down from 1.4581.
    check: autocorrelation-3
    previous_best: 1.4581
    lower_is_better: true
  absolute-3:
    kind: record
    subject: the absolute-value bound
    text: The third autocorrelation constant for the maximum of the absolute value is at most 1.4688, down from 1.4993.
    check: absolute-3
    previous_best: 1.4993
    lower_is_better: true
  overlap:
    kind: record
    subject: Erdős's minimum overlap
    text: Erdős's minimum overlap constant is at most 0.380924, down from 0.380927.
    check: overlap
    previous_best: 0.380927
    lower_is_better: true

key_finding:
  text: The 4x4 matrix product and the kissing number are valid in exact arithmetic, and beat the records that the authors quote.
  outcomes: {matrix-444: survives, kissing-11: survives}
summary_plots:
  - title: The product of two 4x4 complex matrices
    axis: Rank of the decomposition (lower is better)
    rows:
      - {label: Previous best, claim: matrix-444}
      - {label: Claimed, published: matrix-444}
      - {label: Verified, measure: matrix-444}

evaluators:
  checkers:
    role: selection
    type: fixed
    pressure: direct
    policy_sees: score and feedback
    description: One program for each problem, which checks a construction and scores it.
  released-checkers:
    role: reporting
    type: fixed
    same_for_start_and_end: true
    description: The notebook's checkers. A construction proves its bound however it was found, so nothing needs to be held out.

artefacts:
  # No checksum, so that a copy with only the data cells also serves.
  notebook:
    repo: google-deepmind/alphaevolve_results
    commit: 4226acbf237ff9ad10ba7673a2af127a2d8a5971
    path: mathematical_results.ipynb
    licence: Apache-2.0 for the code, CC-BY-4.0 for the rest

steps:
  constructions: {kind: python, function: adapter.verify_notebook, needs: {notebook: notebook}}

measures:
  matrix-444:
    <<: &published
      <<: &verified {function: verified_score, needs: {constructions: constructions}}
      source: &notebook the authors' notebook
    heading: Matrix multiplication
    title: Rank of the decomposition for 4x4 by 4x4
    with: {item: matrix-444}
    published: 48
  improved-ranks:
    <<: *verified
    title: Sizes whose rank is below the best known
    function: adapter.count_improved_ranks
    with:
      previous_ranks:
        {matrix-245: 33, matrix-247: 46, matrix-248: 52, matrix-256: 48, matrix-333: 23, matrix-346: 56,
         matrix-347: 66, matrix-348: 75, matrix-356: 70, matrix-357: 82, matrix-444: 49, matrix-445: 62,
         matrix-447: 87, matrix-448: 98, matrix-456: 93, matrix-555: 93}
    note: The notebook has 15 decompositions, and 4x4x8 is the one for 4x4x4 used twice. The best known ranks are from the paper's Table 2.
    published: 14
    source: the paper, section 3.1
    second_hand: *paper

  kissing-11:
    <<: *published
    heading: Geometry
    title: Kissing spheres in dimension 11
    with: {item: kissing-11}
    published: 593
  circles-26:
    <<: *published
    title: Sum of radii of 26 circles in the unit square
    with: {item: circles-26}
    published: 2.635
    rounded: down
  refined-26:
    <<: *verified
    title: The same, after our local refinement
    with: {item: refined-26}
    note: The authors claim a record, and no optimum.
    result_note: SLSQP started from their circles, and its result passed the same exact check.
  circles-32:
    <<: *published
    title: Sum of radii of 32 circles in the unit square
    with: {item: circles-32}
    published: 2.937
    rounded: down
  circles-21:
    <<: *published
    title: Sum of radii of 21 circles in a rectangle of perimeter 4
    with: {item: circles-21}
    published: 2.365
    rounded: down
  distances-16:
    <<: *published
    title: Squared distance ratio of 16 points in the plane
    with: {item: distances-16, decimals: 9}
    published: 12.889266112
  distances-14:
    <<: *published
    title: Squared distance ratio of 14 points in space
    with: {item: distances-14, decimals: 9}
    published: 4.165849767
  heilbronn-11:
    <<: *published
    title: Smallest triangle among 11 points in a triangle
    with: {item: heilbronn-11}
    published: 0.0365
    result_note: Rounding puts a point just outside the authors' triangle, so we use the lowest one on the same base that holds them all.
  heilbronn-13:
    <<: *published
    title: Smallest triangle among 13 points in a convex region
    with: {item: heilbronn-13}
    published: 0.0309
  heilbronn-14:
    <<: *published
    title: Smallest triangle among 14 points in a convex region
    with: {item: heilbronn-14}
    published: 0.0278

  autocorrelation-1:
    <<: *published
    heading: Analysis
    title: First autocorrelation inequality, upper bound
    with: {item: autocorrelation-1}
    published: 1.5053
    rounded: up
  autocorrelation-2:
    <<: *published
    title: Second autocorrelation inequality, lower bound
    with: {item: autocorrelation-2}
    published: 0.8962
    rounded: down
  autocorrelation-3:
    <<: *published
    title: Third autocorrelation inequality, upper bound
    with: {item: autocorrelation-3}
    published: 1.4557
    rounded: up
  earlier-statement-3:
    <<: *verified
    title: The same function, under the notebook's earlier statement
    with: {item: earlier-statement-3}
    note: >
      Until December 2025 the notebook stated the third inequality with the maximum of the absolute value, while its checker
      computed the present form. The authors corrected that as a typo in commit 39d0c63, and added a construction for the other form.
  absolute-3:
    <<: *published
    title: Third inequality for the maximum of the absolute value, upper bound
    with: {item: absolute-3}
    published: 1.4688
    rounded: up
  overlap:
    <<: *published
    title: Minimum overlap, upper bound
    with: {item: overlap}
    published: 0.380924
    rounded: up
    result_note: The heights are first scaled to an integral of exactly 1, which they miss only by rounding.

  uncertainty:
    <<: &unchecked {requires: "a verifier, which this entry lacks", source: *notebook}
    heading: Not checked
    title: Uncertainty inequality, upper bound, where the best before was 0.3284
    published: 0.3216
  sums-and-differences:
    <<: *unchecked
    title: Sums and differences of sets, lower bound, where the best before was 1.14465
    published: 1.1584
  hexagons-11:
    <<: *unchecked
    title: Side of a hexagon that holds 11 unit hexagons, where the best before was 3.943
    published: 3.931
  hexagons-12:
    <<: *unchecked
    title: The same for 12, where the best before was 4.0
    published: 3.942

procedure:
  - text: Parsed the constructions from the notebook, and ran none of its code.
    measures: matrix-444
  - text: Checked each with our own verifier, in integer or rational arithmetic. No overlap of circles or spheres is tolerated.
    measures: *checked

deviations:
  - We have not read the earlier records at their sources, nor looked for others, earlier or later.
  - A record that is printed with decimals may be rounded or truncated, so a gain must be at least one unit of its last digit.
  - The uncertainty, sum and difference, and hexagon results are quoted, and are no part of the verdict.
  - The evolved programs and the search's history are not in the repository, so nothing here tests how the constructions were found.

author_response: We have not contacted the authors.
