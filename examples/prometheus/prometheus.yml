# Scrapes a primary and its replica, each started with its own --http-port.
global:
  scrape_interval: 15s

rule_files:
  - lapse.rules.yml

scrape_configs:
  - job_name: lapse
    # With a password:
    # basic_auth: {username: prometheus, password_file: /etc/prometheus/lapse.password}
    static_configs:
      - targets: ["127.0.0.1:8379", "127.0.0.1:8380"]
