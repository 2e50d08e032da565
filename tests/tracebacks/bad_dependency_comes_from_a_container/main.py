from app import Container, ReportJob, enqueue


def witness():
    container = Container()
    enqueue(ReportJob(month=3, metrics=container.metrics))
