#!/bin/sh
exec git log --no-merges --format=%s "$1..HEAD"
