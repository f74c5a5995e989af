# shellcheck shell=sh
# Sourced by check.sh.

each_finding hasty_item.racy '.severity == "harmful" and .harm[0] == "use-after-free" and .proof == "witnessed"'
each_finding hasty_item.racy '.advice == null and (.no_advice_because | contains("the free has to wait"))'
