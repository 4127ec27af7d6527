# No rule compares a primary's count of keys with a replica's. Two scrapes are never of the same instant, and a replica
# always holds the ghosts that its primary has not removed yet, so such a difference is no fault.
#
# Memory and expiry are judged on the primary, because only the primary removes keys.
groups:
  - name: lapse-memory
    rules:
      - alert: LapsePrimaryMemoryNearLimit
        expr: >
          lapse_memory_counted_bytes / (lapse_memory_max_bytes > 0) > 0.9
          and lapse_is_primary == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} uses {{ $value | humanizePercentage }} of maxmemory. At the limit it refuses writes or evicts."

      - alert: LapsePrimaryEvictsKeys
        expr: rate(lapse_evicted_keys_total[5m]) > 0 and lapse_is_primary == 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} evicts live keys. An evicted lock is free for another worker to take."

      - alert: LapsePrimaryGhostsHoldMemory
        expr: >
          (sum without (db) (lapse_ghost_bytes) > 16 * 1024 * 1024) / lapse_memory_counted_bytes > 0.1
          and lapse_is_primary == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Ghosts hold {{ $value | humanizePercentage }} of the memory of {{ $labels.instance }}. Check its expiry-mode."

  - name: lapse-expiry
    rules:
      - alert: LapseExpiryStalled
        expr: >
          rate(lapse_expired_keys_total[5m]) == 0
          and max without (db) (lapse_oldest_ghost_age_seconds) > 60
          and lapse_is_primary == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has ghosts and removes none. Are its writes paused?"

      - alert: LapseExpiryRateSurge
        expr: >
          rate(lapse_expired_keys_total[5m]) > 5 * rate(lapse_expired_keys_total[1h] offset 15m)
          and rate(lapse_expired_keys_total[5m]) > 10
          and lapse_is_primary == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Keys expire on {{ $labels.instance }} at over five times the usual rate. Have workers stopped renewing their locks?"

      - alert: LapseExpiryLagHigh
        expr: >
          histogram_quantile(0.99, rate(lapse_expiry_lag_seconds_bucket[5m])) > 1
          and lapse_is_primary == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} removes more than 1% of expired keys over a second late."

      # Without the group, so that slow groups which take turns at being last do not start the wait anew.
      - alert: LapsePrimaryFeedHeld
        expr: max without (group) (lapse_expiry_feed_held_bytes) and ignoring (db) lapse_is_primary == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "A consumer group holds the expiry feed of database {{ $labels.db }} on {{ $labels.instance }} at {{ $value | humanize1024 }}B. INFO expiry names it."

  - name: lapse-replication
    rules:
      - alert: LapseLinkDown
        expr: lapse_link_up == 0 unless lapse_link_stopped == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has no link to its primary, so its figures are stale."

      - alert: LapseReplicaStale
        expr: lapse_link_stale == 1 and lapse_link_up == 1
        for: 15s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is behind its primary though the link is up. INFO replication names the cause."

      - alert: LapseLinkStopped
        expr: lapse_link_stopped == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot apply what its primary sent. INFO replication names the cause."

      - alert: LapseReplicaLagging
        expr: lapse_replica_lag_seconds > 10 or lapse_replica_lag_bytes > 32 * 1024 * 1024
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The replica {{ $labels.replica }} is falling behind {{ $labels.instance }}."

      - alert: LapseClockSkew
        expr: abs(lapse_clock_offset_seconds) > 1 and lapse_is_primary == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The clocks of {{ $labels.instance }} and its primary differ by {{ $value | humanizeDuration }}."

      - alert: LapseClockUnknown
        expr: lapse_clock_source{source="denied"} == 1 and ignoring (source) lapse_is_primary == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} judges deadlines by its own clock. Allow its user TIME on the primary."

  # These are of a whole quorum, so that a failover does not start their wait anew. The primary judges the members.
  - name: lapse-quorum
    rules:
      - alert: LapseQuorumHasNoPrimary
        expr: max by (quorum, quorum_id) (lapse_quorum_has_primary{quorum_id!=""}) == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "The quorum {{ $labels.quorum }} has no primary, so it serves nobody. Start its missing members."

      - alert: LapseQuorumAtRisk
        expr: >
          max by (quorum, quorum_id) (
            (lapse_quorum_spare_members <= 0 and ignoring (quorum, quorum_id) lapse_is_primary == 1)
            and ignoring (member) (lapse_quorum_member_up == 0 and lapse_quorum_member_votes == 1))
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "A member of the quorum {{ $labels.quorum }} is down, and writes stop if one more is lost."

      - alert: LapseMemberDown
        expr: >
          max by (quorum, quorum_id, member) (
            lapse_quorum_member_up == 0 and ignoring (quorum, quorum_id, member) lapse_is_primary == 1)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The primary of the quorum {{ $labels.quorum }} does not hear from {{ $labels.member }}."

      - alert: LapseMemberLagging
        expr: >
          max by (quorum, quorum_id, member) (
            lapse_quorum_member_lag_entries > 1000 and lapse_quorum_member_up == 1 and lapse_quorum_member_votes == 1
            and ignoring (quorum, quorum_id, member) lapse_is_primary == 1)
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.member }} is {{ $value | humanize }} entries behind the quorum {{ $labels.quorum }}."

      # A server that waits to be added has no id, and no primary to speak for it.
      - alert: LapseMemberNotReady
        expr: >
          lapse_quorum_has_primary and ignoring (quorum, quorum_id) lapse_ready == 0
          unless on (quorum_id) max by (quorum_id) (lapse_quorum_has_primary{quorum_id!=""}) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refuses reads. quorum_trouble in its INFO names the cause."

      - alert: LapseQuorumElectsOften
        expr: max by (quorum, quorum_id) (increase(lapse_quorum_elections_total[30m])) > 5.5
        labels: {severity: warning}
        annotations:
          summary: "The quorum {{ $labels.quorum }} keeps changing its primary. Are its members short of CPU, or is the network losing packets?"

      - alert: LapseQuorumCommitsSlowly
        expr: histogram_quantile(0.99, sum by (quorum, quorum_id, le) (rate(lapse_quorum_commit_seconds_bucket[5m]))) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over 1% of the commits of the quorum {{ $labels.quorum }} take more than 100 ms. Look at its members' disks and network."

  - name: lapse-server
    rules:
      - alert: LapseDown
        expr: up{job="lapse"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped."

      - alert: LapseDiskFailing
        expr: lapse_disk_failing == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} refuses writes because it cannot save them."
