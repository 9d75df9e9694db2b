#!/bin/bash
# Builds localhost/orderbench-kafka without an image registry: a minimal Debian, a Java runtime cut
# from the newest installed JDK, and Kafka's published jars. Needs root, debootstrap, Maven and Docker.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
image=localhost/orderbench-kafka
recipe=$(cat "$here"/* | sha256sum | cut -c1-16)

built=$(docker image inspect --format '{{index .Config.Labels "orderbench.recipe"}}' "$image" 2>/dev/null || true)
if [[ $built == "$recipe" ]]; then
  echo "$image is up to date"
  exit 0
fi
if ((EUID != 0)); then
  exec sudo --preserve-env=JAVA_HOME,DOCKER_HOST "$0"
fi

newest_jdk() {
  for home in "${JAVA_HOME:-}" /usr/lib/jvm/*; do
    if [[ -x $home/bin/jlink ]]; then echo "$("$home/bin/jlink" --version) $home"; fi
  done | sort -V | tail -n 1 | cut -d' ' -f2-
}
jdk=$(newest_jdk)
for need in debootstrap mvn docker "${jdk:-JDK}/bin/jlink"; do
  command -v "$need" >/dev/null || { echo "$need is missing: on Debian, run make setup" >&2; exit 1; }
done

root=$(mktemp -d)
trainer=orderbench-image-$$
cleanup() {
  docker rm --force --volumes "$trainer" >/dev/null 2>&1 || true
  docker rmi "$trainer" >/dev/null 2>&1 || true
  rm -rf --one-file-system "$root"
}
trap cleanup EXIT
chmod 755 "$root"

echo "==> base system"
# shellcheck disable=SC2016 # apt expands these
read -r suite mirror < <(apt-get indextargets --format '$(RELEASE) $(REPO_URI)' 'Created-By: Packages' |
  grep -E "^$(. /etc/os-release && echo "$VERSION_CODENAME") ")
debootstrap --variant=minbase "$suite" "$root" "$mirror" >/dev/null
rm -rf "$root"/var/cache/apt/* "$root"/var/lib/apt/lists/* "$root"/usr/share/{doc,man,locale,info}

echo "==> Java runtime from $jdk"
"$jdk/bin/jlink" --strip-java-debug-attributes --no-man-pages --no-header-files --output "$root/opt/java" \
  --add-modules java.se,jdk.unsupported,jdk.management,jdk.crypto.ec,jdk.security.auth,jdk.net,jdk.zipfs
"$root/opt/java/bin/java" -Xshare:dump >/dev/null

echo "==> Kafka"
mvn --quiet --batch-mode --file "$here/pom.xml" dependency:copy-dependencies \
  -DincludeScope=runtime -DoutputDirectory="$root/opt/kafka/libs"
volumes=(/etc/kafka/secrets /var/lib/kafka/data /mnt/shared/config)
mkdir -p "$root"/{etc/kafka/docker,opt/kafka/config} "${volumes[@]/#/$root}"
install "$here/run" "$here/train" "$root/etc/kafka/docker"
install -m 644 "$here/log4j2.yaml" "$root/etc/kafka/docker/log4j2.yaml"
install -m 644 "$here/log4j2.yaml" "$root/etc/kafka/docker/tools-log4j2.yaml"
chroot "$root" useradd --uid 1000 --create-home appuser
chown -R 1000:1000 "$root/opt/kafka" "${volumes[@]/#/$root}"
tar -C "$root" -c . | docker import --change 'USER appuser' \
  --change 'ENV PATH=/opt/java/bin:/usr/bin:/bin' - "$trainer" >/dev/null

echo "==> class-data archives"
docker run --name "$trainer" "$trainer" /etc/kafka/docker/train >/dev/null
docker commit --change "VOLUME ${volumes[*]}" --change 'CMD ["/etc/kafka/docker/run"]' \
  --change "LABEL orderbench.recipe=$recipe" "$trainer" "$image" >/dev/null
echo "built $image"
