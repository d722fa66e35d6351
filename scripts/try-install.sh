#!/usr/bin/env bash
# Installs the last commit as a stranger would: globally from its tarball, and as a dependency from a git URL.
# Each install then runs the demo and judges a project, on every Node whose folder is given, and never as root.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
place=$(mktemp -d)
trap 'rm -rf "$place"' EXIT
chmod 755 "$place"

quietly() { npm "$@" --no-audit --no-fund --loglevel=error >/dev/null; }
as_user() {
  if [ "$(id -u)" = 0 ]; then setpriv --reuid=65534 --regid=65534 --clear-groups "$@"; else "$@"; fi
}

(cd "$checkout" && quietly pack --pack-destination "$place")
quietly install --global --prefix "$place/global" "$place"/b3ubot-*.tgz
mkdir "$place/dependent"
(cd "$place/dependent" && echo '{}' >package.json && quietly install --save-dev "git+file://$checkout")

read -r -d '' first_steps <<'STEPS' || true
set -eu
cd "$HOME"
"$B3UBOT" demo | grep 'is in RETRO'
cp -r "$SAMPLE" project && cd project
git init --quiet && git add --all && git -c user.name=test -c user.email=test@example.test commit --quiet -m start
status=0; "$B3UBOT" verify --yes >../said || status=$?
grep 'no cent is lost' ../said >/dev/null && [ $status = 1 ] || { cat ../said; exit 1; }
sed -i.old 's/() => share)/(_, at) => share + (at < cents % people ? 1 : 0))/' src/split.js
"$B3UBOT" verify --yes | grep '^Green'
STEPS

for node in "${@:-$(dirname "$(command -v node)")}"; do
  for b3ubot in "$place/global/bin/b3ubot" "$place/dependent/node_modules/.bin/b3ubot"; do
    echo "== Node $("$node/node" --version), ${b3ubot#"$place"/}"
    home=$(mktemp -d "$place/home.XXXX")
    chmod 777 "$home"
    as_user env -i PATH="$node:/usr/bin:/bin" HOME="$home" TMPDIR="$home" B3UBOT="$b3ubot" \
      SAMPLE="$place/global/lib/node_modules/b3ubot/assets/demo/project" bash -o pipefail -c "$first_steps"
  done
done
