"""Pages for people: the wizard, approvals, activity and OAuth."""
