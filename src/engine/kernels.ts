// Gets the run's kernels before the engine needs them, and keeps them in the cache. The engine decides which those are.

import fs from 'node:fs';
import path from 'node:path';

import { restore, save } from '../github/storage';
import { digestOf } from '../support/digest';
import { succeeds } from '../support/errors';
import { asOperand, filesBelow } from '../support/files';
import { orWarn, warn } from '../support/log';
import { capture, type Exit, type Options, runLogged } from '../support/process';
import { DEFAULT_CONFIGURATIONS, type Inputs } from '../workflow/inputs';
import { loadOptions } from './command-line';
import { MIRROR_VARIABLES, type Role } from './container';
import { failureOf, type Launcher } from './launcher';

/** Whether the workflow names kernels, and none of them is a guest. */
export function isWithoutGuests({ kernels }: Inputs): boolean {
  return kernels.length > 0 && kernels.every((kernel) => ['none', 'host'].includes(kernel));
}

/** The configuration's file, if the run has one. */
export function configurationFile({ config }: Inputs): string | undefined {
  if (config) return config === 'none' ? undefined : config;
  return DEFAULT_CONFIGURATIONS.find((file) => fs.existsSync(file));
}

/** The kernels of one step, in `folder`. */
export class KernelStore {
  private readonly configuration: string;

  constructor(
    private readonly launcher: Launcher,
    private readonly folder: string,
    private readonly inputs: Inputs,
    private readonly objects: string[],
  ) {
    const file = configurationFile(inputs);
    this.configuration = file ? fs.readFileSync(file, 'utf8') : '';
  }

  /** Throws unless every kernel that the gate needs is then at hand. */
  async provide(): Promise<void> {
    if (!isWithoutGuests(this.inputs)) await this.fetch('The kernels cannot be fetched, so nothing was measured');
  }

  /**
   * Where no kernels are named, a search also loads its results on the oldest guest. As the default kernel, that one
   * is fetched in just that case. Only `min-kernel` can make it 6.1.
   */
  async provideOldestGuest(): Promise<void> {
    if (this.inputs.kernels.length > 0) return;
    for (const guest of this.configuration.includes('min-kernel') ? ['5.10', '6.1'] : ['5.10']) {
      await orWarn(`Linux ${guest} cannot check the optimized objects`, () => this.fetch('it was not fetched', guest));
    }
  }

  private async fetch(meaning: string, defaultKernel?: string): Promise<void> {
    const request = (role: Role): [string, string[], Options] => {
      const { program, args, env } = this.launcher.command(role, defaultKernel);
      const operands = [...this.objects.map(asOperand), ...loadOptions(this.inputs)];
      return [program, [...args, 'kernels', 'fetch', ...operands], { env }];
    };
    // The workflow's own image may hold them.
    if (this.launcher.identity === this.inputs.image && (await succeeds(capture(...request('unpack'))))) return;

    const attempt = (): Promise<Exit> => runLogged('bpftrim kernels fetch', ...request('fetch'));
    const [key = '', ...related] = this.keys(defaultKernel);
    await this.adopt(key);
    const before = this.state();
    const exit = await attempt();
    if (exit.code !== 0) {
      const failure = failureOf(this.launcher, meaning, exit);
      let isRescued = false;
      for (const other of related) isRescued ||= (await this.adopt(other)) && (await attempt()).code === 0;
      if (!isRescued) throw failure;
      warn(`A kernel cannot be fetched, so an earlier run's copy from the cache stands in: ${exit.lastError}`);
    }
    if (this.state() !== before) await save(this.folder, key);
  }

  /**
   * The key of this request's entry, and then ever shorter prefixes of it, for entries that are less likely to have its
   * kernels. An entry only ever grows, so whatever may name other kernels starts a new one.
   */
  private keys(defaultKernel: string | undefined): string[] {
    const parts = [
      digestOf(process.arch, ...MIRROR_VARIABLES.map((name) => process.env[name])),
      digestOf(defaultKernel, this.inputs.kernels, this.inputs.patterns),
      digestOf(this.configuration),
      digestOf(this.launcher.identity),
    ];
    return parts.map((_, dropped) => ['bpftrim-kernels-2', ...parts.slice(0, parts.length - dropped)].join('-'));
  }

  /** Adds the kernels of the newest such entry that the folder lacks, each one whole. Returns whether there were any. */
  private async adopt(key: string): Promise<boolean> {
    const aside = path.join(fs.mkdtempSync(`${this.folder}-`), path.basename(this.folder));
    fs.mkdirSync(aside);
    // An archive that fails halfway may have left half a kernel.
    const names = (await restore(aside, key)) ? fs.readdirSync(aside) : [];
    const lacking = names.filter((name) => !fs.existsSync(path.join(this.folder, name)));
    for (const name of lacking) fs.renameSync(path.join(aside, name), path.join(this.folder, name));
    fs.rmSync(path.dirname(aside), { recursive: true });
    return lacking.length > 0;
  }

  private state(): string {
    const images = filesBelow(this.folder).filter((file) => path.basename(file) === 'vmlinuz');
    return digestOf(images.map((file) => [file, fs.statSync(file).mtimeMs]));
  }
}
