/** The dialogs that add and edit checks. */
import { useState } from "react";
import type { Check, CheckForm, GraphNode } from "../api";
import { client, Refusal } from "../api";
import { useAction, useStore } from "../store";
import { count, Dialog, Form, SaveRow } from "../ui/parts";
import { CheckFields, settingsOf } from "./CheckFields";

export function AddCheck({ nodes, onClose }: { nodes: GraphNode[]; onClose: () => void }) {
  const { live } = useStore();
  const { act, busy, error } = useAction();
  const [form, setForm] = useState<CheckForm>();
  const subject = nodes.length === 1 ? nodes[0]?.name : count(nodes.length, "dataset");

  if (!form) {
    const categories = [...new Set(live.forms.map((it) => it.category))];
    return (
      <Dialog title={`Add a health check to ${subject}`} onClose={onClose}>
        {categories.map((category) => (
          <section key={category} className="types">
            <h3>{category}</h3>
            {live.forms
              .filter((it) => it.category === category)
              .map((it) => (
                <button key={it.type} onClick={() => setForm(it)}>
                  <strong>{it.label}</strong>
                  <small>{it.description}</small>
                </button>
              ))}
          </section>
        ))}
      </Dialog>
    );
  }
  const save = (data: FormData) => {
    const body = {
      type: form.type,
      datasets: nodes.map((node) => node.id),
      settings: settingsOf(form, data),
    };
    act(client.POST("/api/checks/add", { body }), onClose);
  };
  return (
    <Dialog
      key={form.type}
      title={
        form.fields.some((field) => field.control === "schedule")
          ? `${form.label} check`
          : `${form.label} check on ${subject}`
      }
      onClose={onClose}
    >
      <Form onSubmit={save}>
        <CheckFields form={form} nodes={nodes} />
        <SaveRow error={error} busy={busy}>
          <button type="button" onClick={() => setForm(undefined)}>
            Back
          </button>
        </SaveRow>
      </Form>
    </Dialog>
  );
}

export function EditCheck({ check, onClose }: { check: Check; onClose: () => void }) {
  const { live, graph } = useStore();
  const { act, busy, error } = useAction();
  // What the form was opened on. If the file changes meanwhile, the server refuses the save.
  const [opened] = useState({ check, revision: live.revision });
  // Once told of that, the reader may save again. Only the fields that they changed are sent.
  const conflict = error instanceof Refusal && error.status === 409;
  const form = live.forms.find((it) => it.type === check.type);
  const node = graph.byId.get(check.dataset ?? "");
  if (!form) return null;
  const save = (data: FormData) => {
    const body = {
      name: check.name,
      revision: conflict ? live.revision : opened.revision,
      settings: settingsOf(form, data, opened.check),
    };
    act(client.POST("/api/checks/update", { body }), onClose);
  };
  return (
    <Dialog title={`Edit ${check.name}`} onClose={onClose}>
      <Form onSubmit={save}>
        <CheckFields form={form} nodes={node ? [node] : []} check={opened.check} />
        <SaveRow error={error} busy={busy} />
      </Form>
    </Dialog>
  );
}
