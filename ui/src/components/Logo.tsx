/** The creel of the app's icon, as a line drawing. */
export function Logo({ size }: { size: number }) {
  return (
    <svg className="logo" width={size} height={size} viewBox="0 0 24 24" aria-hidden="true">
      <path d="M6.5 9.5c0-8.5 11-8.5 11 0M2 9.5h20M3.5 9.5l1.7 9.4A2.5 2.5 0 0 0 7.7 21h8.6a2.5 2.5 0 0 0 2.5-2.1l1.7-9.4M4.6 15.2h14.8M9.2 9.5l.6 11.5M14.8 9.5l-.6 11.5" />
    </svg>
  );
}
