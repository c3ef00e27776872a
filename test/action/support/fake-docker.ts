// A runner whose PATH has only a few basic tools, and a stand-in for docker if the test wants one.

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

import { ENGINE, writeFile } from './files';
import type { Project } from './project';
import type { StepInputs, StepResult } from './runner';

export const TOOLS = '../tools';
const BASIC_TOOLS = ['git', 'tar', 'gzip', 'dirname', 'grep', 'cat', 'env', 'install', 'readlink'];

/**
 * The real engine without guests. Its `kernels fetch` needs the network for the default kernel, or with a configuration
 * for one called far, unless it has that already. It probes KVM unless it finds its note.
 */
export const FAKE_GUESTS = `
if [[ $1 != kernels ]]; then
  [[ -f $BPFTRIM_CACHE_DIR/kvm-failed ]] || { echo probe >> "$tools/calls"; echo failed > "$BPFTRIM_CACHE_DIR/kvm-failed"; }
  echo "engine $1" >> "$tools/calls"
  BPFTRIM_DEFAULT_KERNEL=none exec "${ENGINE}" "$@"
fi
name=\${BPFTRIM_DEFAULT_KERNEL:-6.12}
[[ ! -f bpftrim.yml ]] || name=far
[[ -f $BPFTRIM_CACHE_DIR/kernels/$name/vmlinuz || " $HELD " == *" $name "* ]] && exit
[[ $options != *--network=none* && ! -f $tools/lost-$name ]] || { echo 'no answer' >&2; exit 3; }
install -D /dev/null "$BPFTRIM_CACHE_DIR/kernels/$name/vmlinuz" && echo "download $name" >> "$tools/calls"
`;

/** It keeps an image as a line in a file, and pulls only what is called published. A file VERB.sh replaces a verb. */
export function writeFakeDocker(): void {
  const script = `#!/bin/bash
tools=$(dirname "$0")
echo "$*" >> "$tools/calls"
[[ ! -f $tools/$1.sh ]] || { source "$tools/$1.sh"; exit; }
case $1 in
  image) grep -qxF "$3" "$tools/images" ;;
  pull) [[ $2 == */published* ]] || { echo 'manifest unknown' >&2; exit 1; } ;;
  build) [[ -f docker/Dockerfile && -z $DOCKER_BUILDKIT ]] && grep -oP '(?<=--tag=)\\S+' <<< "$*" >> "$tools/images" ;;
  save) echo "$4" > "$3" ;;
  load) cat "$3" >> "$tools/images" ;;
  run)
    env > "$tools/environment"
    options=$*
    while [[ $1 != localhost/* ]]; do [[ $1 != --env=*=* ]] || export "\${1#--env=}"; shift; done
    shift
    ${FAKE_GUESTS} ;;
esac`;
  writeFile(`${TOOLS}/docker`, script, 0o755);
}

export interface ToolRun extends StepResult {
  /** What docker was asked, and between that what the engine did. */
  calls: string[];
  /** Those of docker's that get or run an image. */
  verbs: string[];
  downloads: string[];
}

/** The first step of a job for a push. */
export function runJob(project: Project, inputs: StepInputs, env = {}): Promise<ToolRun> {
  writeFile(`${TOOLS}/images`);
  fs.rmSync('../temp', { recursive: true, force: true });
  return runStep(project, inputs, env);
}

export async function runStep(project: Project, inputs: StepInputs, env = {}): Promise<ToolRun> {
  writeFile(`${TOOLS}/calls`);
  for (const tool of BASIC_TOOLS.filter((each) => !fs.existsSync(`${TOOLS}/${each}`)))
    fs.symlinkSync(
      execFileSync('sh', ['-c', `command -v ${tool}`])
        .toString()
        .trim(),
      `${TOOLS}/${tool}`,
    );
  const result = await project.onPush(inputs, { env: { ...env, PATH: path.resolve(TOOLS) } });
  const calls = fs.readFileSync(`${TOOLS}/calls`, 'utf8').split('\n').filter(Boolean);
  const found = (pattern: RegExp): string[] => calls.flatMap((call) => pattern.exec(call)?.[1] ?? []);
  return { ...result, calls, verbs: found(/^(pull|build|save|load|run) /), downloads: found(/^download (.*)/) };
}
