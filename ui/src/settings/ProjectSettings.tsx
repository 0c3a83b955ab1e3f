import { Button } from "../components/Button";
import { openProject, projectFile, writeProject } from "../state/project";
import { Row, Section } from "./parts";

export function ProjectSettings() {
  const path = projectFile.useValue();
  return (
    <Section title="Project">
      <Row
        label="Project file"
        hint={
          path === null ? (
            "A creel.toml in your repository holds endpoints, routes, schemes, views and tests, and no secret."
          ) : (
            <code>{path}</code>
          )
        }
        control={
          <>
            <Button onClick={openProject}>Open project…</Button>
            <Button onClick={writeProject}>Write a project file…</Button>
          </>
        }
      />
    </Section>
  );
}
