package embed

// ForgetCopies makes new Encoders read their packed files as a new process would.
func ForgetCopies() { slots.Clear() }
