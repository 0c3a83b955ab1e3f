/** The creel of the app's icon, as a line drawing. */
export function Logo({ size }: { size: number }) {
  return (
    <svg className="logo" width={size} height={size} viewBox="0 0 24 24" aria-hidden="true">
      <path d="M6.5 9c0-8 11-8 11 0M2.5 9h19M4.5 9c-2 3.5-2 7-.8 10a3 3 0 0 0 2.8 2h11a3 3 0 0 0 2.8-2c1.2-3 1.2-6.5-.8-10M12 9v4M7 14h1.5m7 0H17M8.5 17.5h7" />
    </svg>
  );
}
