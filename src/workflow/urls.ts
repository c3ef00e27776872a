/** The address of a page of this repository, or nothing outside GitHub. */
export function repositoryUrl(page: string): string {
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: name } = process.env;
  return server && name ? `${server}/${name}/${page}` : '';
}

export function runUrl(id = process.env.GITHUB_RUN_ID): string {
  return id ? repositoryUrl(`actions/runs/${id}`) : '';
}

/** A page of the manual of the release that runs, or nothing if the runner does not say which that is. */
export function manualUrl(name: string): string {
  const { GITHUB_SERVER_URL: server, GITHUB_ACTION_REPOSITORY: action, GITHUB_ACTION_REF: ref } = process.env;
  return server && action && ref ? `${server}/${action}/blob/${ref}/docs/${name}` : '';
}
