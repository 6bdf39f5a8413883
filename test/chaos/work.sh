# What work.js does, as a command.
folder=$1 key=$2 steps=$3 trouble=$4 recovers=$5
attempt=$PPID.$$

testify() { echo "$key $attempt $1" >>"$folder/evidence"; }

testify start
# In a subprocess, which would go on testifying if a kill reached only its parent.
(
  step=0
  while [ $step -lt "$steps" ] || [ "$trouble" = hangs ]; do
    sleep 0.01
    echo "chaos $key $attempt $step"
    testify step
    step=$((step + 1))
  done
) &
wait

if [ "$trouble" = throws ] && [ ! -e "$folder/troubled/$key" ]; then
  [ "$recovers" = true ] && : >"$folder/troubled/$key"
  exit 3
fi
testify end
