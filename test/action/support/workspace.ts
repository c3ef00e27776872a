import { afterEach, beforeEach, expect, test } from '@jest/globals';

import { enterWorkspace, mayLoadPrograms } from './files';
import { Project } from './project';

export const testOnHostKernel = mayLoadPrograms() ? test : test.skip;

/** Runs each test of the calling file in an empty working directory, and restores the environment after it. */
export function useWorkspace(): void {
  const environment = { ...process.env };
  let leave: () => void;
  beforeEach(() => {
    leave = enterWorkspace();
  });
  afterEach(() => {
    leave();
    process.env = { ...environment };
  });
}

/** Also hands each test a project on a stand-in GitHub, and fails it if a request breaks GitHub's description. */
export function useProject(receive: (project: Project) => void): void {
  let project: Project;
  useWorkspace();
  beforeEach(async () => {
    project = await Project.create();
    receive(project);
  });
  afterEach(async () => {
    await project.github.stop();
    expect(project.github.violations).toEqual([]);
  });
}
