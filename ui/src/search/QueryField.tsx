import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { call } from "../backend/tauri";
import { TextField } from "../components/fields";

interface Props {
  label: string;
  hint: string;
  placeholder?: string;
  value: string;
  onChange: (value: string) => void;
}

/** A field for a query, with its mistakes beneath it. */
export function QueryField({ hint, ...field }: Props) {
  const { data } = useQuery({
    queryKey: ["query", field.value],
    queryFn: () => call("read_query", { text: field.value }),
    placeholderData: keepPreviousData,
  });
  const wrong = data?.terms.find(({ mistake }) => mistake)?.mistake;
  return (
    <TextField
      placeholder="All"
      hint={wrong ? `${wrong.message} ${wrong.next_step}` : hint}
      aria-invalid={Boolean(wrong)}
      {...field}
    />
  );
}
