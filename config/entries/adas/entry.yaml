format_version: 1
title: ADAS
link: https://arxiv.org/abs/2408.08435
summary:
  - >
    In Meta Agent Search, GPT-4o writes new GPT-3.5 agents as code, and sees each one's validation score.
    The authors released the archives, with each agent's validation and test score, but no per-item results.
  - text: >
      On all four tasks, the reported score is in the archive, where it is the highest on test.
      We do not know how the authors chose the agents.
    measures: [drop-best, mgsm-best, mmlu-best, gpqa-best]
  - text: On MGSM, validation chooses that same agent, and the whole gain of 14.4 stands.
    measures: [mgsm-by-test, mgsm-by-validation]
    outcomes: {mgsm: survives}
  - text: >
      On DROP it chooses another, which gains 4.9 in place of 13.6. Not all of that difference is luck on test:
      128 validation items cannot separate the best few agents, and the reported agent's lead is significant even allowing for the choice.
    measures: [drop-by-test, drop-by-validation]
    outcomes: {drop: overstated}
  - text: The smaller leads on MMLU and GPQA are within the noise of these totals.
    measures: [mmlu-by-validation, gpqa-by-validation]
    outcomes: {mmlu: unsettled, gpqa: unsettled}
released: final-weights
ground_truth: all
publish: {columns: [item, generation, name, validation, validation_high, test, test_high, standard_error]}

claims:
  drop:
    main: true
    subject: the DROP gain
    text: On held-out DROP questions, the search improves on the best hand-designed agent by 13.6 F1 points.
    check: drop-by-validation
    claimed: 13.6
    second_hand: &quotations third parties' quotations of the paper
    note:
      text: We test it on the agent that validation chooses, since test items are held out only if they play no part in the choice.
      measures: drop-by-validation
  mgsm:
    subject: the MGSM gain
    text: On held-out MGSM questions, it improves on the best hand-designed agent by 14.4 points.
    check: mgsm-by-validation
    claimed: 14.4
    second_hand: *quotations
    note:
      text: The splits share problems in different languages; see section D.
      measures: mgsm-translations
  mmlu:
    subject: the MMLU gain
    text: On MMLU, the discovered agent scores 69.6%, above the hand-designed ones.
    check: mmlu-by-validation
    second_hand: *quotations
  gpqa:
    subject: the GPQA gain
    text: On GPQA, the discovered agent scores 34.6%, above the hand-designed ones.
    check: gpqa-by-validation
    second_hand: *quotations

key_finding:
  text: When validation chooses the agent, the whole gain on MGSM stands. The gain on DROP is significant, but smaller than reported.
  outcomes: {mgsm: survives, drop: overstated}
summary_plots:
  - title: Gain over the best hand-designed agent
    axis: Points of F1 (DROP) or of accuracy (MGSM)
    reference: 0
    rows:
      - {label: "DROP, as claimed", claim: drop}
      - {label: "DROP, the agent that validation chooses", measure: drop-by-validation}
      - {label: "MGSM, as claimed", claim: mgsm}
      - {label: "MGSM, the agent that validation chooses", measure: mgsm-by-validation}

evaluators:
  validation:
    role: selection
    type: fixed
    pressure: direct
    policy_sees: score
    description: The benchmark's metric on 128 items, or for GPQA on 32 items five times.
  test:
    role: reporting
    type: fixed
    same_for_start_and_end: true
    description: The same metric on 800 other items, or for GPQA on 166 five times. The released code tests every agent after the search.

# No checksums, so that copies without the agents' code also serve.
artefacts:
  drop-archive:
    <<: &adas {repo: ShengranHu/ADAS, commit: 2702bee8fefda42255efc5be9f60e3bd3db96ae4, licence: Apache-2.0}
    path: results/drop_gpt3.5_results.json
  mgsm-archive: {<<: *adas, path: results/mgsm_gpt3.5_results.json}
  mmlu-archive: {<<: *adas, path: results/mmlu_gpt3.5_results.json}
  gpqa-archive: {<<: *adas, path: results/gpqa_gpt3.5_results.json}

steps:
  drop-agents:
    <<: &read {kind: python, function: adapter.read_archive}
    needs: {archive: drop-archive}
    # See the measure drop-intervals.
    with: {lower_percentile: 0.025}
  mgsm-agents: {<<: *read, needs: {archive: mgsm-archive}}
  mmlu-agents: {<<: *read, needs: {archive: mmlu-archive}}
  gpqa-agents: {<<: *read, needs: {archive: gpqa-archive}}

measures:
  drop-best:
    <<: &best
      <<: &paper {source: "the paper, Table 1", second_hand: *quotations}
      function: adapter.get_best_score
    heading: DROP
    title: Reported F1 on DROP
    needs: &drop {agents: drop-agents}
    published: 79.4
  drop-by-test:
    <<: &by-test {function: adapter.compute_gain, with: {chosen_by: test}}
    title: DROP gain of the best agent on test
    needs: *drop
    published: 13.6
    source: the paper
    second_hand: *quotations
  drop-by-validation:
    title: DROP gain of the agent chosen by validation
    function: &by-validation adapter.compute_held_out_gain
    needs: *drop
  drop-both-by-validation:
    title: DROP gain when validation also chooses the hand-designed agent
    function: adapter.compute_gain
    needs: *drop
    with: {chosen_by: validation, baseline_by: validation}
  drop-retest:
    title: Difference between two test scores of the reported agent
    function: adapter.compute_retest_range
    needs: *drop
    result_note: >
      The archive lists it twice, with the same code and validation score, and the reported score is the higher.
      Other agents are listed twice too. We do not know whether both runs had the same items.
  drop-intervals:
    title: Validation and test medians that lie above their own interval
    function: adapter.count_medians_above_interval
    needs: *drop
    result_note: >
      DROP's code passes 0.025 and 0.975 to numpy.percentile, where MGSM's passes 2.5 and 97.5. That leaves the scores as they are.
      It makes the intervals, such as the paper's ±0.8, about 3.4 times too narrow, and ours allow for it.

  mgsm-best:
    <<: *best
    heading: MGSM
    title: Reported accuracy on MGSM
    needs: &mgsm {agents: mgsm-agents}
    published: 53.4
  mgsm-by-test:
    <<: *by-test
    title: MGSM gain of the best agent on test
    needs: *mgsm
    published: 14.4
    source: the paper
    second_hand: *quotations
  mgsm-by-validation: {title: MGSM gain of the agent chosen by validation, function: *by-validation, needs: *mgsm}
  mgsm-translations:
    title: Test items that are translations of a validation problem
    function: adapter.count_translated_items
    with: {languages: 11, problems: 250, validation: 128, test: 800, seed: 0}
    note: >
      From the released code's default shuffle. The meta agent sees scores and one example problem,
      and totals cannot show whether the overlap matters.

  mmlu-best:
    <<: *best
    heading: MMLU
    title: Reported accuracy on MMLU
    needs: &mmlu {agents: mmlu-agents}
    published: 69.6
  mmlu-by-test: {<<: *by-test, title: MMLU gain of the best agent on test, needs: *mmlu}
  mmlu-by-validation: {title: MMLU gain of the agent chosen by validation, function: *by-validation, needs: *mmlu}

  gpqa-best:
    <<: *best
    heading: GPQA
    title: Reported accuracy on GPQA
    needs: &gpqa {agents: gpqa-agents}
    published: 34.6
  gpqa-by-test: {<<: *by-test, title: GPQA gain of the best agent on test, needs: *gpqa}
  gpqa-by-validation: {title: GPQA gain of the agent chosen by validation, function: *by-validation, needs: *gpqa}
  gpqa-correlation:
    title: Correlation of validation and test scores on GPQA
    function: adapter.compute_split_correlation
    needs: *gpqa

procedure:
  - text: >
      Read each agent's validation and test median from the archives. Chose a discovered agent by each,
      and compared its test score with that of the best hand-designed agent on test.
    measures: [drop-by-test, mgsm-by-test, mmlu-by-test, gpqa-by-test]

deviations:
  - No agent is rerun and no answer is regraded, since the archives hold only totals.
  - text: >
      Our intervals come from the authors' bootstrap intervals. They are unpaired, so per-item results would probably narrow them.
      But like the authors', they count GPQA's five repeats and MGSM's translations as independent items, which understates those two.
    measures: drop-by-validation
  - text: Choosing the hand-designed agent on test works against the search.
    measures: drop-by-validation
  - The paper's ARC and transfer results, and its comparison with prompt optimisation, are not checked.

author_response: We have not contacted the authors.
