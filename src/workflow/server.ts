// Which kind of GitHub runs the job, and what it lacks.

/** As the Actions toolkit tells it. Enterprise Cloud, on github.com or ghe.com, has all that github.com has. */
export function isEnterpriseServer(): boolean {
  const { hostname } = new URL(process.env.GITHUB_SERVER_URL ?? 'https://github.com');
  return !/^github\.com$|\.ghe\.com$|\.localhost$/.test(hostname);
}

/** Whether this run can upload artifacts. A text may point to one only if so. */
export function hasArtifacts(): boolean {
  return Boolean(process.env.ACTIONS_RESULTS_URL && process.env.ACTIONS_RUNTIME_TOKEN) && !isEnterpriseServer();
}
