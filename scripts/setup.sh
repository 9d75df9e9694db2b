#!/bin/bash
# Installs what make image and make test need on Debian, and starts Docker if it is not
# running. What is there already is left alone.
set -euo pipefail

if ! command -v apt-get >/dev/null; then
  echo "make setup is for Debian. Elsewhere, install Docker; orderbench pulls the official image." >&2
  exit 1
fi
as_root=()
((EUID == 0)) || as_root=(sudo)
PATH=$PATH:/usr/sbin:/sbin

engine_runs() { docker info >/dev/null 2>&1; }

missing=()
need() { "${@:2}" >/dev/null 2>&1 || missing+=("$1"); }
if ! engine_runs; then
  need docker.io command -v dockerd
  need iptables command -v iptables
  need iproute2 command -v ip
fi
need debootstrap command -v debootstrap
need kcat command -v kcat
need chromium command -v chromium
need default-jdk-headless command -v javac
need maven command -v mvn
need python3-venv python3 -c 'import ensurepip'

# debootstrap takes its mirror from apt's lists, so they are needed even if nothing is missing.
if ((${#missing[@]})) || [[ -z $(apt-get indextargets) ]]; then
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}" >/dev/null
fi

# A daemon that was killed leaves its pid file, which may now name a zombie or some other process.
forget_dead() {
  local pid
  pid=$("${as_root[@]}" cat "$1" 2>/dev/null) || return 0
  grep -qas "$2" "/proc/$pid/cmdline" || "${as_root[@]}" rm -f "$1"
}

for _ in $(seq 30); do
  if engine_runs || "${as_root[@]}" docker info >/dev/null 2>&1; then
    break
  elif [[ -d /run/systemd/system ]]; then
    "${as_root[@]}" systemctl start docker
  else
    forget_dead /var/run/docker.pid dockerd
    if [[ ! -e /var/run/docker.pid ]]; then
      forget_dead /var/run/docker/containerd/containerd.pid containerd
      "${as_root[@]}" sh -c 'setsid dockerd >>/var/log/dockerd.log 2>&1 </dev/null &'
    fi
  fi
  sleep 2
done
if ! engine_runs; then
  echo "Docker does not answer. See /var/log/dockerd.log; if it runs, add yourself to the docker group." >&2
  exit 1
fi
