#!/usr/bin/env bash
# Starts PostgreSQL, and first makes its database if the data folder has none. Any other command just runs.
set -euo pipefail

create_cluster() {
  local method=${POSTGRES_HOST_AUTH_METHOD:-scram-sha-256}
  if [[ -z ${POSTGRES_PASSWORD:-} && $method != trust ]]; then
    echo "A new database needs POSTGRES_PASSWORD, or POSTGRES_HOST_AUTH_METHOD=trust." >&2
    exit 1
  fi
  initdb --username="$user" --auth=trust --encoding=UTF8 --no-locale --no-instructions
  echo "host all all all $method" >>"$PGDATA/pg_hba.conf"
  echo "listen_addresses = '*'" >>"$PGDATA/postgresql.conf"
  # This build's clients look in /tmp, and the official image's in the other folder.
  echo "unix_socket_directories = '/var/run/postgresql, /tmp'" >>"$PGDATA/postgresql.conf"
}

sql() {
  PGHOST=/var/run/postgresql psql --no-psqlrc --set=ON_ERROR_STOP=1 --username="$user" "$@"
}

# Meanwhile the server has no TCP port, so no client meets a half-made database.
fill_cluster() {
  pg_ctl start --options="-c listen_addresses=''"
  if [[ -n ${POSTGRES_PASSWORD:-} ]]; then
    sql --dbname=postgres --set=password="$POSTGRES_PASSWORD" <<<"ALTER ROLE CURRENT_USER PASSWORD :'password'"
  fi
  if [[ $database != postgres ]]; then
    sql --dbname=postgres --set=name="$database" <<<'CREATE DATABASE :"name"'
  fi
  shopt -s nullglob
  for script in /docker-entrypoint-initdb.d/*.sql; do
    sql --dbname="$database" --file="$script"
  done
  pg_ctl stop
}

if [[ ${1:-} == -* ]]; then
  set -- postgres "$@"
fi
if [[ ${1:-} != postgres ]]; then
  exec "$@"
fi

mkdir -p "$PGDATA"
if ((EUID == 0)); then
  chown -R postgres:postgres "$PGDATA" /var/run/postgresql
  exec setpriv --reuid=postgres --regid=postgres --clear-groups "$0" "$@"
fi

user=${POSTGRES_USER:-postgres}
database=${POSTGRES_DB:-$user}
if [[ ! -s $PGDATA/PG_VERSION ]]; then
  create_cluster
  fill_cluster
fi
exec "$@"
