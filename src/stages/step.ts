import type { Engine } from '../engine';
import type { Api } from '../github/client';
import type { Checkout } from '../support/git';
import type { Inputs } from '../workflow/inputs';
import type { Job } from '../workflow/job';
import type { OutputFolder } from './output-folder';

/** What all stages of one run share. */
export interface Step {
  inputs: Inputs;
  job: Job;
  /** The objects as compiled, relative to the working directory. */
  objects: string[];
  folder: OutputFolder;
  /** A folder outside the checkout, which goes when the step ends. */
  scratch: string;
  engine: Engine;
  /** Absent without a token. */
  api?: Api;
  /** Absent without git or a repository. */
  checkout?: Checkout;
}
