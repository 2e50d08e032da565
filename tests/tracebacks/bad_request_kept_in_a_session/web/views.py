def upload(request):
    request.session["size"] = len(request.body)
    request.session["preview"] = memoryview(request.body)[:2]  # cause
    return "ok"
