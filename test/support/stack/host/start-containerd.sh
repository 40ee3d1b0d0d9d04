#!/bin/bash
# Starts containerd with the configuration that the boot script left, and with what only a test host needs.
set -euo pipefail

# Pods trust the test network's authority, as if their images did. They also trade memory for less garbage collection.
ctr oci spec | python3 -c '
import json, sys
spec = json.load(sys.stdin)
trust = "/usr/local/share/ca-certificates"
del spec["process"]["rlimits"]
spec["process"]["env"] = [f"SSL_CERT_DIR={trust}", f"NODE_EXTRA_CA_CERTS={trust}/stack.crt", "GOGC=250"]
spec["mounts"].append({"destination": trust, "source": trust, "type": "bind", "options": ["rbind", "ro"]})
spec["hooks"] = {"createContainer": [{"path": "/usr/local/lib/confine-container.sh"}]}
json.dump(spec, sys.stdout)' >/run/base-spec.json

containerd config dump | sed -e 's#base_runtime_spec = ""#base_runtime_spec = "/run/base-spec.json"#' \
  -e 's/restrict_oom_score_adj = false/restrict_oom_score_adj = true/' -e '/^imports/d' >/run/containerd.toml
exec containerd --config /run/containerd.toml
