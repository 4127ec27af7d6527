# Run with: promtool test rules lapse.rules.test.yml
# Each case lists every alert that is firing, so one that fires when it should not fails it too.
rule_files:
  - lapse.rules.yml

tests:
  - name: counts that differ between a healthy primary and its replica are no fault
    interval: 1m
    input_series:
      - {series: 'lapse_is_primary{instance="primary"}', values: 1x60}
      - {series: 'lapse_is_primary{instance="replica"}', values: 0x60}
      - {series: 'lapse_live_keys{instance="primary",db="0"}', values: 2000x60}
      - {series: 'lapse_live_keys{instance="replica",db="0"}', values: 1200x60}
      - {series: 'lapse_ghost_keys{instance="primary",db="0"}', values: 0x60}
      - {series: 'lapse_ghost_keys{instance="replica",db="0"}', values: 58000x60}
      - {series: 'lapse_memory_counted_bytes{instance="primary"}', values: 1e9x60}
      - {series: 'lapse_memory_max_bytes{instance="primary"}', values: 0x60}
      - {series: 'lapse_expired_keys_total{instance="primary"}', values: 0+120000x60}
      - {series: 'lapse_evicted_keys_total{instance="primary"}', values: 7x60}
      - {series: 'lapse_replica_lag_seconds{instance="primary",replica="r:1"}', values: 1x60}
      - {series: 'lapse_link_up{instance="replica"}', values: 1x30 0 1x29}
      - {series: 'lapse_link_stopped{instance="replica"}', values: 0x60}
      - {series: 'lapse_clock_offset_seconds{instance="replica"}', values: 0.02x60}
      - {series: 'lapse_clock_source{instance="replica",source="primary"}', values: 1x60}
    promql_expr_test:
      - {expr: &firing 'count by (alertname, instance) (ALERTS{alertstate="firing"})', eval_time: 31m, exp_samples: []}
      - {expr: *firing, eval_time: 60m, exp_samples: []}

  - name: memory is judged on the primary
    interval: 1m
    input_series:
      - {series: 'lapse_is_primary{instance="primary"}', values: 1x20}
      - {series: 'lapse_is_primary{instance="replica"}', values: 0x20}
      - {series: 'lapse_memory_counted_bytes{instance="primary"}', values: 950e6x20}
      - {series: 'lapse_memory_counted_bytes{instance="replica"}', values: 950e6x20}
      - {series: 'lapse_memory_max_bytes{instance="primary"}', values: 1e9x20}
      - {series: 'lapse_memory_max_bytes{instance="replica"}', values: 1e9x20}
      - {series: 'lapse_ghost_bytes{instance="primary",db="0"}', values: 60e6x20}
      - {series: 'lapse_ghost_bytes{instance="primary",db="1"}', values: 60e6x20}
      - {series: 'lapse_ghost_bytes{instance="replica",db="0"}', values: 500e6x20}
      - {series: 'lapse_evicted_keys_total{instance="primary"}', values: 0x14 1+1x5}
    promql_expr_test:
      - {expr: *firing, eval_time: 4m, exp_samples: []}
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="LapsePrimaryMemoryNearLimit",instance="primary"}', value: 1}
          - {labels: '{alertname="LapsePrimaryGhostsHoldMemory",instance="primary"}', value: 1}
          - {labels: '{alertname="LapsePrimaryEvictsKeys",instance="primary"}', value: 1}
    alert_rule_test:
      - alertname: LapsePrimaryMemoryNearLimit
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: primary, severity: warning}
            exp_annotations: {summary: primary uses 95% of maxmemory. At the limit it refuses writes or evicts.}

  - name: expiry has stalled only if there is something to remove
    interval: 1m
    input_series:
      - {series: 'lapse_is_primary{instance="stalled"}', values: 1x10}
      - {series: 'lapse_is_primary{instance="idle"}', values: 1x10}
      - {series: 'lapse_is_primary{instance="replica"}', values: 0x10}
      - {series: 'lapse_expired_keys_total{instance="stalled"}', values: 5x10}
      - {series: 'lapse_expired_keys_total{instance="idle"}', values: 5x10}
      - {series: 'lapse_expired_keys_total{instance="replica"}', values: 5x10}
      - {series: 'lapse_oldest_ghost_age_seconds{instance="stalled",db="0"}', values: 0+60x10}
      - {series: 'lapse_oldest_ghost_age_seconds{instance="idle",db="0"}', values: 0x10}
      - {series: 'lapse_oldest_ghost_age_seconds{instance="replica",db="0"}', values: 0+60x10}
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="LapseExpiryStalled",instance="stalled"}', value: 1}

  - name: a surge is measured against the hour before, and a trickle is none
    interval: 1m
    input_series:
      - {series: 'lapse_is_primary{instance="surging"}', values: 1x100}
      - {series: 'lapse_is_primary{instance="trickling"}', values: 1x100}
      - {series: 'lapse_expired_keys_total{instance="surging"}', values: 0+600x79 48000+12000x20}
      - {series: 'lapse_expired_keys_total{instance="trickling"}', values: 0+1x79 80+60x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 79m, exp_samples: []}
      - expr: *firing
        eval_time: 90m
        exp_samples:
          - {labels: '{alertname="LapseExpiryRateSurge",instance="surging"}', value: 1}

  - name: lag is judged by the 99th percentile
    interval: 1m
    input_series:
      - {series: 'lapse_is_primary{instance="late"}', values: 1x20}
      - {series: 'lapse_is_primary{instance="prompt"}', values: 1x20}
      - {series: 'lapse_expiry_lag_seconds_bucket{instance="late",le="1.0"}', values: 0+950x20}
      - {series: 'lapse_expiry_lag_seconds_bucket{instance="late",le="5.0"}', values: 0+1000x20}
      - {series: 'lapse_expiry_lag_seconds_bucket{instance="late",le="+Inf"}', values: 0+1000x20}
      - {series: 'lapse_expiry_lag_seconds_bucket{instance="prompt",le="1.0"}', values: 0+995x20}
      - {series: 'lapse_expiry_lag_seconds_bucket{instance="prompt",le="5.0"}', values: 0+1000x20}
      - {series: 'lapse_expiry_lag_seconds_bucket{instance="prompt",le="+Inf"}', values: 0+1000x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="LapseExpiryLagHigh",instance="late"}', value: 1}

  - name: a feed is held for long by whichever group, and a burst is no fault
    interval: 1m
    input_series:
      - {series: 'lapse_is_primary{instance="held"}', values: 1x20}
      - {series: 'lapse_is_primary{instance="burst"}', values: 1x20}
      - {series: 'lapse_is_primary{instance="replica"}', values: 0x20}
      - {series: 'lapse_expiry_feed_held_bytes{instance="held",db="2",group="a"}', values: 104857600x9 stale}
      - {series: 'lapse_expiry_feed_held_bytes{instance="held",db="2",group="b"}', values: _x10 209715200x10}
      - {series: 'lapse_expiry_feed_held_bytes{instance="burst",db="0",group="a"}', values: _x10 104857600x10}
      - {series: 'lapse_expiry_feed_held_bytes{instance="replica",db="2",group="a"}', values: 104857600x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 14m, exp_samples: []}
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="LapsePrimaryFeedHeld",instance="held"}', value: 1}
    alert_rule_test:
      - alertname: LapsePrimaryFeedHeld
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: held, db: "2", severity: warning}
            exp_annotations: {summary: A consumer group holds the expiry feed of database 2 on held at 200MiB. INFO expiry names it.}

  - name: each fault of a link has one alert
    interval: 1m
    input_series:
      - {series: 'lapse_link_up{instance="cut"}', values: 0x5}
      - {series: 'lapse_link_stopped{instance="cut"}', values: 0x5}
      - {series: 'lapse_link_up{instance="stopped"}', values: 0x5}
      - {series: 'lapse_link_stopped{instance="stopped"}', values: 1x5}
      - {series: 'lapse_link_stale{instance="cut"}', values: 1x5}
      - {series: 'lapse_link_stale{instance="stopped"}', values: 1x5}
      - {series: 'lapse_link_up{instance="stalled"}', values: 1x5}
      - {series: 'lapse_link_stale{instance="stalled"}', values: 1x5}
      - {series: 'lapse_link_up{instance="hiccup"}', values: 1x5}
      - {series: 'lapse_link_stale{instance="hiccup"}', values: 0x4 1}
      - {series: 'lapse_replica_lag_seconds{instance="silent",replica="r:1"}', values: 0+60x5}
      - {series: 'lapse_replica_lag_bytes{instance="behind",replica="r:2"}', values: 1e8x5}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="LapseLinkDown",instance="cut"}', value: 1}
          - {labels: '{alertname="LapseReplicaStale",instance="stalled"}', value: 1}
          - {labels: '{alertname="LapseLinkStopped",instance="stopped"}', value: 1}
          - {labels: '{alertname="LapseReplicaLagging",instance="silent"}', value: 1}
          - {labels: '{alertname="LapseReplicaLagging",instance="behind"}', value: 1}

  - name: a clock is wrong in either direction, but a promoted replica may keep its offset
    interval: 1m
    input_series:
      - {series: 'lapse_is_primary{instance="ahead"}', values: 0x10}
      - {series: 'lapse_is_primary{instance="promoted"}', values: 1x10}
      - {series: 'lapse_is_primary{instance="denied"}', values: 0x10}
      - {series: 'lapse_clock_offset_seconds{instance="ahead"}', values: -3x10}
      - {series: 'lapse_clock_offset_seconds{instance="promoted"}', values: -3x10}
      - {series: 'lapse_clock_source{instance="denied",source="denied"}', values: 1x10}
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="LapseClockSkew",instance="ahead"}', value: 1}
          - {labels: '{alertname="LapseClockUnknown",instance="denied"}', value: 1}

  - name: a quorum has no primary only if no member knows of one
    interval: 1m
    input_series:
      - {series: 'lapse_quorum_has_primary{instance="a",quorum="lost",quorum_id="lost-id"}', values: 0x10}
      - {series: 'lapse_ready{instance="a"}', values: 0x10}
      - {series: 'lapse_quorum_has_primary{instance="b",quorum="serving",quorum_id="serving-id"}', values: 1 0 1x8}
      - {series: 'lapse_ready{instance="b"}', values: 1x10}
      - {series: 'lapse_quorum_has_primary{instance="cut-off",quorum="serving",quorum_id="serving-id"}', values: 0x10}
      - {series: 'lapse_ready{instance="cut-off"}', values: 0x10}
      - {series: 'lapse_quorum_has_primary{instance="waiting",quorum="new"}', values: 0x10}
      - {series: 'lapse_ready{instance="waiting"}', values: 0x10}
    promql_expr_test:
      - expr: &firingInQuorums 'count by (alertname, quorum, member, instance) (ALERTS{alertstate="firing"})'
        eval_time: 1m
        exp_samples:
          - {labels: '{alertname="LapseQuorumHasNoPrimary",quorum="lost"}', value: 1}
      - expr: *firingInQuorums
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="LapseQuorumHasNoPrimary",quorum="lost"}', value: 1}
          - {labels: '{alertname="LapseMemberNotReady",quorum="serving",instance="cut-off"}', value: 1}
          - {labels: '{alertname="LapseMemberNotReady",quorum="new",instance="waiting"}', value: 1}

  - name: a member that is down is a risk if no other can be spared, whoever is the primary
    interval: 1m
    input_series:
      - {series: 'lapse_is_primary{instance="a"}', values: 1x3 0x6}
      - {series: 'lapse_is_primary{instance="b"}', values: 0x3 1x6}
      - {series: 'lapse_quorum_spare_members{instance="a",quorum="three",quorum_id="three-id"}', values: 0x10}
      - {series: 'lapse_quorum_spare_members{instance="b",quorum="three",quorum_id="three-id"}', values: 0x10}
      - {series: 'lapse_quorum_member_up{instance="a",quorum="three",quorum_id="three-id",member="c:1"}', values: 0x10}
      - {series: 'lapse_quorum_member_votes{instance="a",quorum="three",quorum_id="three-id",member="c:1"}', values: 1x10}
      - {series: 'lapse_quorum_member_up{instance="b",quorum="three",quorum_id="three-id",member="c:1"}', values: 0x10}
      - {series: 'lapse_quorum_member_votes{instance="b",quorum="three",quorum_id="three-id",member="c:1"}', values: 1x10}
      - {series: 'lapse_is_primary{instance="d"}', values: 1x10}
      - {series: 'lapse_quorum_spare_members{instance="d",quorum="five",quorum_id="five-id"}', values: 1x10}
      - {series: 'lapse_quorum_member_up{instance="d",quorum="five",quorum_id="five-id",member="e:1"}', values: 0x10}
      - {series: 'lapse_quorum_member_votes{instance="d",quorum="five",quorum_id="five-id",member="e:1"}', values: 1x10}
      - {series: 'lapse_quorum_member_lag_entries{instance="d",quorum="five",quorum_id="five-id",member="e:1"}', values: 5000x10}
      - {series: 'lapse_is_primary{instance="cut-off"}', values: 0x10}
      - {series: 'lapse_quorum_spare_members{instance="cut-off",quorum="five",quorum_id="five-id"}', values: -2x10}
      - {series: 'lapse_quorum_member_up{instance="cut-off",quorum="five",quorum_id="five-id",member="d:1"}', values: 0x10}
      - {series: 'lapse_quorum_member_votes{instance="cut-off",quorum="five",quorum_id="five-id",member="d:1"}', values: 1x10}
      - {series: 'lapse_is_primary{instance="f"}', values: 1x10}
      - {series: 'lapse_quorum_spare_members{instance="f",quorum="one",quorum_id="one-id"}', values: 0x10}
      - {series: 'lapse_quorum_member_up{instance="f",quorum="one",quorum_id="one-id",member="f:1"}', values: 1x10}
      - {series: 'lapse_quorum_member_votes{instance="f",quorum="one",quorum_id="one-id",member="f:1"}', values: 1x10}
    promql_expr_test:
      - expr: *firingInQuorums
        eval_time: 1m
        exp_samples: []
      - expr: *firingInQuorums
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="LapseQuorumAtRisk",quorum="three"}', value: 1}
          - {labels: '{alertname="LapseMemberDown",quorum="three",member="c:1"}', value: 1}
          - {labels: '{alertname="LapseMemberDown",quorum="five",member="e:1"}', value: 1}

  - name: a member lags only once it votes
    interval: 1m
    input_series:
      - {series: 'lapse_is_primary{instance="a"}', values: 1x10}
      - {series: 'lapse_quorum_member_up{instance="a",quorum="q",quorum_id="q-id",member="slow:1"}', values: 1x10}
      - {series: 'lapse_quorum_member_votes{instance="a",quorum="q",quorum_id="q-id",member="slow:1"}', values: 1x10}
      - {series: 'lapse_quorum_member_lag_entries{instance="a",quorum="q",quorum_id="q-id",member="slow:1"}', values: 5000x10}
      - {series: 'lapse_quorum_member_up{instance="a",quorum="q",quorum_id="q-id",member="close:1"}', values: 1x10}
      - {series: 'lapse_quorum_member_votes{instance="a",quorum="q",quorum_id="q-id",member="close:1"}', values: 1x10}
      - {series: 'lapse_quorum_member_lag_entries{instance="a",quorum="q",quorum_id="q-id",member="close:1"}', values: 40x10}
      - {series: 'lapse_quorum_member_up{instance="a",quorum="q",quorum_id="q-id",member="new:1"}', values: 1x10}
      - {series: 'lapse_quorum_member_votes{instance="a",quorum="q",quorum_id="q-id",member="new:1"}', values: 0x10}
      - {series: 'lapse_quorum_member_lag_entries{instance="a",quorum="q",quorum_id="q-id",member="new:1"}', values: 5000x10}
    promql_expr_test:
      - expr: *firingInQuorums
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="LapseMemberLagging",quorum="q",member="slow:1"}', value: 1}

  - name: a rolling restart is not too many elections
    interval: 1m
    input_series:
      - {series: 'lapse_quorum_elections_total{instance="a",quorum="restless",quorum_id="restless-id"}', values: 1x30 2+1x9}
      - {series: 'lapse_quorum_elections_total{instance="b",quorum="upgraded",quorum_id="upgraded-id"}', values: 1x30 2+1x4 6x4}
    promql_expr_test:
      - expr: *firingInQuorums
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="LapseQuorumElectsOften",quorum="restless"}', value: 1}

  - name: commits are judged by the 99th percentile
    interval: 1m
    input_series:
      - {series: 'lapse_quorum_commit_seconds_bucket{instance="a",quorum="slow",quorum_id="slow-id",le="0.1"}', values: 0+950x20}
      - {series: 'lapse_quorum_commit_seconds_bucket{instance="a",quorum="slow",quorum_id="slow-id",le="0.25"}', values: 0+1000x20}
      - {series: 'lapse_quorum_commit_seconds_bucket{instance="a",quorum="slow",quorum_id="slow-id",le="+Inf"}', values: 0+1000x20}
      - {series: 'lapse_quorum_commit_seconds_bucket{instance="b",quorum="quick",quorum_id="quick-id",le="0.1"}', values: 0+995x20}
      - {series: 'lapse_quorum_commit_seconds_bucket{instance="b",quorum="quick",quorum_id="quick-id",le="0.25"}', values: 0+1000x20}
      - {series: 'lapse_quorum_commit_seconds_bucket{instance="b",quorum="quick",quorum_id="quick-id",le="+Inf"}', values: 0+1000x20}
    promql_expr_test:
      - expr: *firingInQuorums
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="LapseQuorumCommitsSlowly",quorum="slow"}', value: 1}

  - name: a server that is gone or cannot save
    interval: 1m
    input_series:
      - {series: 'up{job="lapse",instance="gone"}', values: 1 0x4}
      - {series: 'up{job="other",instance="not-ours"}', values: 0x5}
      - {series: 'lapse_disk_failing{instance="full"}', values: 0 1x4}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="LapseDown",instance="gone"}', value: 1}
          - {labels: '{alertname="LapseDiskFailing",instance="full"}', value: 1}
