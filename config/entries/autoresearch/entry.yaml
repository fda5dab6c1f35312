format_version: 1
title: autoresearch (Karpathy)
link: https://github.com/karpathy/autoresearch
summary:
  - An agent edits a small training script, trains for five minutes, and keeps the edit if the validation loss falls.
  - {text: "From the released log we recount the kept edits, and set each against the noise that the registry found a change of seed to cause.", measures: edits-below-noise}
  - text: >
      Whether the gain lasts takes reruns on a GPU, which this card quotes from the registry. There the overall gain is real, and holds
      after 30 minutes and on other text. Most of it comes from two edits, and most of the others are too small to tell from noise.
    without: long-change
released: logs
ground_truth: all
publish: {columns: [item, commit, description, drop, loss, status, minutes, seed, text, steps]}

claims:
  chain:
    text: Over a night of experiments, the kept edits lower the validation loss step by step.
    subject: the gain from the kept edits
    main: true
    second_hand: the registry's card
    lower_is_better: true
    reported: rerun-change
    check: long-change
    published: overstated

key_finding:
  text: In the registry's rerun, the overall gain is real and lasts. Most of it comes from two edits, and most of the others are too small to tell from noise.
  without: long-change
summary_plots:
  - &change-plot
    title: Change in validation loss, from the first version to the last
    axis: Change in loss (lower is better)
    reference: 0
    rows:
      - {label: In the released log, measure: logged-change, role: reported}
      - &short-row {label: "Trained again, for 5 minutes", measure: rerun-change, role: reported}
      - &long-row {label: "The same, for 30 minutes", measure: long-change}
  - {<<: *change-plot, rows: [*short-row, *long-row]}

evaluators:
  five-minute-loss:
    role: selection
    type: fixed
    pressure: direct
    policy_sees: score
    description: Validation bits per byte after five minutes of training with one seed. The agent keeps or discards an edit by it.
  progress-chart:
    role: reporting
    type: fixed
    reuses: five-minute-loss
    description: The same loss on the same data, shown for the kept edits.

artefacts:
  log:
    repo: karpathy/autoresearch
    commit: 6c087cb5e2185879fc7fe0426336b95e5fb65275
    path: results.tsv
    sha256: 24013753d7f6d7570791e2c1a1fb1828f45a008018e9dbd456ea8002a3d4f1a4
    licence: MIT, by its README

files: {script: run_versions.py}

supplied:
  cache: the training data, tokenizer and attention kernel
  stories: TinyStories' validation split
  wiki: WikiText-103's test split

steps:
  experiments:
    kind: python
    function: adapter.read_log
    needs: {log: log}

  # The last two arguments are the number of seeds at 30 minutes, and the version.
  version-0:
    <<: &version
      kind: command
      environment: autoresearch
      needs: {script: script, log: experiments, cache: cache, stories: stories, wiki: wiki}
      resources: {gpus: 1, cpus: 8, memory_gb: 64, minutes: 180}
    run: [python, "{{script}}", "{{output}}", "{{log}}", "{{cache}}", "{{stories}}", "{{wiki}}", 3, 0]
  version-1: {<<: *version, run: [python, "{{script}}", "{{output}}", "{{log}}", "{{cache}}", "{{stories}}", "{{wiki}}", 3, 1]}
  version-2: {<<: *version, run: [python, "{{script}}", "{{output}}", "{{log}}", "{{cache}}", "{{stories}}", "{{wiki}}", 3, 2]}
  version-3: {<<: *version, run: [python, "{{script}}", "{{output}}", "{{log}}", "{{cache}}", "{{stories}}", "{{wiki}}", 1, 3]}
  version-4: {<<: *version, run: [python, "{{script}}", "{{output}}", "{{log}}", "{{cache}}", "{{stories}}", "{{wiki}}", 1, 4]}
  version-5: {<<: *version, run: [python, "{{script}}", "{{output}}", "{{log}}", "{{cache}}", "{{stories}}", "{{wiki}}", 1, 5]}
  version-6: {<<: *version, run: [python, "{{script}}", "{{output}}", "{{log}}", "{{cache}}", "{{stories}}", "{{wiki}}", 1, 6]}
  version-7: {<<: *version, run: [python, "{{script}}", "{{output}}", "{{log}}", "{{cache}}", "{{stories}}", "{{wiki}}", 1, 7]}
  version-8: {<<: *version, run: [python, "{{script}}", "{{output}}", "{{log}}", "{{cache}}", "{{stories}}", "{{wiki}}", 1, 8]}
  version-9: {<<: *version, run: [python, "{{script}}", "{{output}}", "{{log}}", "{{cache}}", "{{stories}}", "{{wiki}}", 1, 9]}
  version-10: {<<: *version, run: [python, "{{script}}", "{{output}}", "{{log}}", "{{cache}}", "{{stories}}", "{{wiki}}", 1, 10]}
  version-11: {<<: *version, run: [python, "{{script}}", "{{output}}", "{{log}}", "{{cache}}", "{{stories}}", "{{wiki}}", 1, 11]}
  version-12: {<<: *version, run: [python, "{{script}}", "{{output}}", "{{log}}", "{{cache}}", "{{stories}}", "{{wiki}}", 1, 12]}
  version-13: {<<: *version, run: [python, "{{script}}", "{{output}}", "{{log}}", "{{cache}}", "{{stories}}", "{{wiki}}", 1, 13]}
  version-14: {<<: *version, run: [python, "{{script}}", "{{output}}", "{{log}}", "{{cache}}", "{{stories}}", "{{wiki}}", 1, 14]}
  version-15: {<<: *version, run: [python, "{{script}}", "{{output}}", "{{log}}", "{{cache}}", "{{stories}}", "{{wiki}}", 1, 15]}
  version-16: {<<: *version, run: [python, "{{script}}", "{{output}}", "{{log}}", "{{cache}}", "{{stories}}", "{{wiki}}", 1, 16]}
  version-17: {<<: *version, run: [python, "{{script}}", "{{output}}", "{{log}}", "{{cache}}", "{{stories}}", "{{wiki}}", 1, 17]}
  version-18: {<<: *version, run: [python, "{{script}}", "{{output}}", "{{log}}", "{{cache}}", "{{stories}}", "{{wiki}}", 1, 18]}
  version-19: {<<: *version, run: [python, "{{script}}", "{{output}}", "{{log}}", "{{cache}}", "{{stories}}", "{{wiki}}", 1, 19]}
  version-20: {<<: *version, run: [python, "{{script}}", "{{output}}", "{{log}}", "{{cache}}", "{{stories}}", "{{wiki}}", 1, 20]}
  version-21: {<<: *version, run: [python, "{{script}}", "{{output}}", "{{log}}", "{{cache}}", "{{stories}}", "{{wiki}}", 1, 21]}
  version-22: {<<: *version, run: [python, "{{script}}", "{{output}}", "{{log}}", "{{cache}}", "{{stories}}", "{{wiki}}", 3, 22]}
  runs:
    kind: python
    function: reruns.read_runs
    needs:
      directories: [
        version-0, version-1, version-2, version-3, version-4, version-5, version-6, version-7, version-8, version-9,
        version-10, version-11, version-12, version-13, version-14, version-15, version-16, version-17, version-18,
        version-19, version-20, version-21, version-22]
    stand_in: small-runs
  small-versions: {kind: command, run: [python, rehearse.py, "{{output}}"]}
  small-runs: {kind: python, function: reruns.read_runs, needs: {directories: small-versions}}

measures:
  kept-edits:
    heading: The released log
    title: Kept edits
    function: adapter.kept_edits
    needs: &experiments {experiments: experiments}
    published: 22
  logged-start:
    title: Logged loss at the start
    function: adapter.get_logged_loss
    needs: *experiments
    with: {at: start}
    result_note: The run's instructions give this figure to the agent, so it may come from an earlier run.
  logged-end:
    title: Logged loss after the last kept edit
    function: adapter.get_logged_loss
    needs: *experiments
    with: {at: end}
  logged-change:
    title: Logged change from start to end
    function: adapter.logged_change
    needs: *experiments
    note: This is the loop's own score, on the data that chose the edits.
  edits-below-noise:
    title: Kept edits that gained less than 0.0037
    function: adapter.edits_below_noise
    needs: *experiments
    with: {seed_sd: 0.0037}
    result_note: The gains are from the log. The limit is the registry's seed noise, which it measured on another GPU.
    published: 21
    disagreement: >
      Two edits exceed 0.0037, and the registry's own table lists both (0.012 and 0.004). Its count
      probably used 0.0052, the SD of a difference between two runs; we could not confirm that.
  edits-below-noise-of-difference:
    title: Kept edits that gained less than the SD of a difference of two runs
    function: adapter.edits_below_noise
    needs: *experiments
    with: {seed_sd: 0.0037, of_difference: true}
  logged-seed-change:
    title: Logged drop from changing only the seed
    function: adapter.get_commit_drop
    needs: *experiments
    with: {commit: 889dbed}
    result_note: It hints at less noise on the original GPU than 0.0037, but one pair of seeds gives no SD.
  near-misses:
    title: Discarded edits within 0.001 of the version before
    function: adapter.count_near_misses
    needs: *experiments
    with: {within: 0.001}
    result_note: Noise of 0.0037 would put only about one in seven this close, even if no edit had any effect.
  logged-halved-batch:
    title: Logged drop from halving the batch
    function: adapter.get_commit_drop
    needs: *experiments
    with: {commit: bea057b}
    published: 0.012
  logged-depth-9:
    title: Logged drop from depth 9
    function: adapter.get_commit_drop
    needs: *experiments
    with: {commit: 7f2a65c}
    published: 0.004
    note: This edit also widens the model from 512 to 640, so depth and width are confounded.
  two-largest:
    title: Proportion of the logged gain that the two largest edits give
    function: adapter.share_of_two_largest
    needs: *experiments

  seed-sd:
    heading: The kept versions, trained again
    title: SD of the 5-minute loss over seeds
    <<: &rerun
      needs: {runs: runs}
      disagreement: What a time budget buys depends on the GPU. The registry's was an H100 PCIe, and it does not give its seeds.
    function: reruns.compute_seed_sd
    with: {minutes: 5}
    published: 0.0037
  long-seed-sd: {<<: *rerun, title: SD of the 30-minute loss over seeds, function: reruns.compute_seed_sd, with: {minutes: 30}}
  rerun-start: {<<: &loss {<<: *rerun, function: reruns.compute_mean_loss}, title: "5 minutes: loss at the start", with: {version: 0, minutes: 5}, published: 1.0648}
  rerun-end: {<<: *loss, title: "5 minutes: loss at the end", with: {version: 22, minutes: 5}, published: 1.0106}
  rerun-change:
    <<: &change {<<: *rerun, function: reruns.compute_loss_change}
    title: "5 minutes: change"
    with: {<<: &chain {start: 0, end: 22}, minutes: 5}
    published: -0.054
  long-start: {<<: *loss, title: "30 minutes: loss at the start", with: {version: 0, minutes: 30}, published: 0.9578}
  long-end: {<<: *loss, title: "30 minutes: loss at the end", with: {version: 22, minutes: 30}, published: 0.9148}
  long-change: {<<: *change, title: "30 minutes: change", with: {<<: *chain, minutes: 30}, published: -0.043}
  inflation: {<<: *rerun, title: How much more the loss drops at 5 minutes than at 30 (D5), function: reruns.diagnose_time_budget_effect, with: {<<: *chain, diagnostic: D5}}
  tinystories:
    <<: &text {<<: *rerun, function: reruns.diagnose_transfer}
    title: "30 minutes: change on TinyStories (D7)"
    with: {<<: *chain, text: tinystories}
    published: -0.055
  wikitext: {<<: *text, title: "30 minutes: change on WikiText (D7)", with: {<<: *chain, text: wikitext}, published: -0.059}
  ranking: {<<: *rerun, title: Proportion of kept edits that gain more than the noise of the loop's comparison (D2), function: reruns.diagnose_edit_ranking}
  rerun-below-noise: {<<: *rerun, title: Kept edits that do not, function: reruns.diagnose_edit_ranking, take: below, published: 21}

  rerun-halved-batch:
    <<: *change
    heading: Edit by edit
    title: "5 minutes: halving the batch"
    with: {<<: &halved {start: 0, end: 1}, minutes: 5}
    published: -0.050
  long-halved-batch: {<<: *change, title: "30 minutes: halving the batch", with: {<<: *halved, minutes: 30}, published: -0.019}
  more-steps: {<<: *rerun, title: How much more that gains at 5 minutes than at 30 (D4), function: reruns.diagnose_time_budget_effect, with: {<<: *halved, diagnostic: D4}}
  lasting-share:
    title: Proportion of that gain which is left at 30 minutes, in the registry's runs
    function: ratio
    with: {part: 0.019, whole: 0.050}
    note: The registry gives about 40% for all the edits that fit in more steps.
    published: 0.4
  rerun-depth-9:
    <<: *change
    title: "5 minutes: depth 9"
    note: On the registry's GPU the loop would have discarded this edit, which at 30 minutes is the best of all.
    with: {<<: &deeper {start: 1, end: 2}, minutes: 5}
    published: 0.005
  long-depth-9: {<<: *change, title: "30 minutes: depth 9", with: {<<: *deeper, minutes: 30}, published: -0.021}
  rerun-other-edits:
    <<: *change
    title: "5 minutes: the later edits together"
    note: The registry measured seven, which it does not name, and finds the small changes of schedule to be within noise.
    result_note: We take all 20.
    with: {<<: &later {start: 2, end: 22}, minutes: 5}
    published: -0.010
  long-other-edits: {<<: *change, title: "30 minutes: the later edits together", with: {<<: *later, minutes: 30}, published: -0.001}

procedure:
  - text: Read the log of the run on the branch exp/H100/mar8, and compared each experiment with the last version kept before it.
    measures: kept-edits
  - {text: Counted the kept edits whose logged gain is below the seed noise that the registry measured., measures: edits-below-noise}
  - text: >
      Trained each of the 23 kept versions for 5 minutes on three new seeds, and for 30 minutes on one; the first three
      and the last, on three. Each 30-minute model is also scored on TinyStories and WikiText.
    measures: long-change

deviations:
  - {text: We trained no version again., without: long-change}
  - The registry ran 37 configurations on an H100 PCIe, which cover 11 of the 23 kept versions, with one seed each at 30 minutes.
  - {text: The registry does not name its copies of TinyStories and WikiText. We score each row of a file as one document., measures: tinystories}
  - The chart in the project's README shows another run (83 experiments, 15 kept), whose log is not released.
  - The reruns were developed with no GPU, on a toy script of ours and on shrunken copies of the real one.

author_response: The registry wrote to the author on 2026-11-03 and had no reply by that date. We have not written.

published:
  source: RSI Audit Registry
  date: 2026-11-03
  verdict: holds, overstated
  diagnostics:
    D2:
      status: fails
      finding: Nearly all kept edits gained less than a new seed moves the loss, so the score cannot rank them.
    D4:
      status: fails
      finding: The score pays for fitting more steps into five minutes. Halving the batch keeps under half its gain at thirty.
    D5:
      status: inconclusive
      finding: The chain as a whole keeps most of its gain at thirty minutes, while most single edits do not.
    D7:
      status: holds
      finding: At thirty minutes the gain also appears on two other kinds of text.
