// All that the bot's pull request holds and says, as data.

import type { LoadPair } from './gains';
import type { DeclaredReports, OptimizeReport, Timing } from './report';
import type { RecordKind } from './rewrite-file';
import type { Change } from './speed';

export interface OfferedFile {
  /** In the repository, as all paths here. */
  path: string;
  mode: string;
  /** What git stores: the content, or its pointer. */
  blob: Buffer;
  /** The content, if Git LFS stores it. */
  large?: Buffer;
}

export interface OfferedObject {
  compiledPath: string;
  compiledHash: string;
  /** The same as `compiledPath` where git tracks the object. */
  resultPath: string;
  resultHash: string;
}

export interface DeclaredResult {
  /** In the repository, as all paths here. */
  inputs: string[];
  /** What `apply` and `verify` call the result. A filter in parts has no such file. */
  path: string;
  files: { path: string; content: Buffer }[];
}

/** From what the commit has to the result, which is what a maintainer gains by merging. */
export interface Comparison {
  loads: LoadPair[];
  timings: Timing[];
  /** Of all objects. */
  slots: Change;
  /** Whether the commit's rewrite file changes the objects already. */
  isAddition: boolean;
}

/** What an offer is worth. */
export interface Weight {
  /** Of `gain` and `minGain`, such as "slot". */
  unit: string;
  /** Beyond what the commit already has. */
  gain: number;
  minGain: number;
  /** A whole number that is the same whenever the result is. A later result beats this one if its cost is lower by `minCut`. */
  cost: number;
  minCut: number;
}

export interface Offer extends Weight {
  /** Those that differ from the commit's. */
  files: OfferedFile[];
  /** The commit's files that must go. */
  removed: string[];
  /** Those that the search changed. */
  objects: OfferedObject[];
  holdsObjects: boolean;
  rewritePath: string;
  report: OptimizeReport;
  fusions: DeclaredResult[];
  specializations: DeclaredResult[];
  reports: DeclaredReports;
  /** Those whose records or results are other than the commit's. That is worth a pull request, whatever the gain. */
  changedKinds: RecordKind[];
  /** Whether a program loads where it does not with what the commit has. That too is worth a pull request. */
  hasNewRescue: boolean;
  /** A digest of all that the result was made from. The search itself never gives quite the same twice. */
  fingerprint: string;
}
