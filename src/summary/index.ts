import type { Report } from '../report';
import { alert, blocks, prose } from './markdown';
import { optimizeDetails, optimizeVerdict } from './optimize';
import { statsDetails, statsVerdict } from './stats';

/** The outcome in one line. It holds nothing from the objects but numbers. */
export function verdict(report: Report): string {
  return `bpftrim: ${report.command === 'optimize' ? optimizeVerdict(report) : statsVerdict(report)}`;
}

export function reportSummary(report: Report): string {
  return blocks(
    `## ${verdict(report)}`,
    report.command === 'optimize' ? optimizeDetails(report) : statsDetails(report),
  );
}

export function failureSummary(message: string): string {
  return blocks('## bpftrim: failed', alert('CAUTION', prose(message)));
}
